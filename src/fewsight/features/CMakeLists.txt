find_package(SQLite3 REQUIRED)
# Static, because their shared libraries load the system's BLAS with its threads, and because OpenCV has one number of
# threads for all who share it. dlib's own config would bring the slow reference BLAS.
fewsight_import(Dlib::dlib dlib/matrix.h libdlib.a)
fewsight_import(OpenCV::modules opencv2/features2d.hpp libopencv_features2d.a libopencv_imgproc.a libopencv_core.a)
target_link_libraries(OpenCV::modules INTERFACE tbb z -l:libGLX.so.0)
fewsight_layer(features USES dataset nn PRIVATE PkgConfig::hwy SQLite::SQLite3 OpenCV::modules Dlib::dlib)

# The part of dlib that unpacks its face detector cannot go into a shared library, so it runs here.
add_executable(unpack_face_detector "${PROJECT_SOURCE_DIR}/cmake/unpack_face_detector.cc")
target_compile_options(unpack_face_detector PRIVATE -O0)
target_link_libraries(unpack_face_detector PRIVATE Dlib::dlib)
add_custom_command(OUTPUT frontal_faces.cc COMMAND unpack_face_detector > frontal_faces.cc DEPENDS unpack_face_detector)
target_sources(fewsight_features PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/frontal_faces.cc")
