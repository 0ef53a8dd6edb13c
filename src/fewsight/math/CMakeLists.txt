# OpenBLAS is linked statically, so that ours is a private copy, which blas_hooks.cc adapts.
pkg_check_modules(blas REQUIRED IMPORTED_TARGET GLOBAL openblas lapacke)
find_library(openblas_archive libopenblas.a HINTS ${blas_LIBRARY_DIRS} REQUIRED)
find_library(lapacke_archive liblapacke.a HINTS ${blas_LIBRARY_DIRS} REQUIRED)
set_target_properties(PkgConfig::blas PROPERTIES
  INTERFACE_LINK_LIBRARIES "${lapacke_archive};${openblas_archive};-l:libgfortran.so.5")
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET GLOBAL libhwy)
fewsight_layer(math USES base PRIVATE PkgConfig::blas PkgConfig::hwy)
foreach(hook openblas_num_threads_env blas_memory_alloc blas_memory_free)
  target_link_options(fewsight_math INTERFACE LINKER:--wrap=${hook},--undefined=__wrap_${hook})
endforeach()
# Neither ours nor the process's own copy of a static library may stand in for the other.
target_link_options(fewsight_math INTERFACE LINKER:--exclude-libs,ALL)
