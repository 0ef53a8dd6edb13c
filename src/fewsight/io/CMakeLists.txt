pkg_check_modules(io_libraries REQUIRED IMPORTED_TARGET vips libturbojpeg libexif libzip libdeflate libutf8proc libcurl libcrypto pugixml exempi-2.0 yaml-cpp)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(FastFloat REQUIRED)
find_library(csv_library csv REQUIRED)
fewsight_layer(io USES math
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::io_libraries FastFloat::fast_float ${csv_library})
