pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libzip libdeflate libcrypto)
find_package(nlohmann_json REQUIRED GLOBAL)
fewsight_import(Csv::csv csv.h csv)
fewsight_layer(formats USES math PUBLIC nlohmann_json::nlohmann_json PRIVATE PkgConfig::format_libraries Csv::csv)
