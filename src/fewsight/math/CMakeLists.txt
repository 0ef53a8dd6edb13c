# OpenBLAS is named first, so that no other library brings in the slow reference BLAS.
pkg_check_modules(blas REQUIRED IMPORTED_TARGET GLOBAL openblas lapacke)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)
fewsight_layer(math USES base PRIVATE PkgConfig::blas PkgConfig::hwy)
