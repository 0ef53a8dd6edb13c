pkg_check_modules(image_libraries REQUIRED IMPORTED_TARGET GLOBAL vips libturbojpeg libexif exempi-2.0)
fewsight_layer(image USES formats PRIVATE PkgConfig::image_libraries)
