pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
find_library(dlib_library dlib REQUIRED)  # Its own config brings the slow reference BLAS.

# Debian's packages of single OpenCV modules have no CMake config.
add_library(opencv INTERFACE)
find_path(opencv_headers opencv2/features2d.hpp PATH_SUFFIXES opencv4 REQUIRED)
target_include_directories(opencv SYSTEM INTERFACE ${opencv_headers})
target_link_libraries(opencv INTERFACE opencv_features2d opencv_imgproc opencv_core)

fewsight_layer(features USES dataset nn PRIVATE PkgConfig::hwy PkgConfig::sqlite opencv ${dlib_library})
