pkg_check_modules(dataset_libraries REQUIRED IMPORTED_TARGET pugixml yaml-cpp)
fewsight_layer(dataset USES image PRIVATE PkgConfig::dataset_libraries PkgConfig::image_libraries)
