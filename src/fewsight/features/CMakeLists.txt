find_package(SQLite3 REQUIRED)
fewsight_import(Dlib::dlib dlib/matrix.h dlib)  # Its own config brings the slow reference BLAS.
fewsight_import(OpenCV::modules opencv2/features2d.hpp opencv_features2d opencv_imgproc opencv_core)
fewsight_layer(features USES dataset nn PRIVATE PkgConfig::hwy SQLite::SQLite3 OpenCV::modules Dlib::dlib)
