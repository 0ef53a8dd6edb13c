pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)
fewsight_layer(math USES base PRIVATE PkgConfig::openblas PkgConfig::hwy)
