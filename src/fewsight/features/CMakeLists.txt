pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
fewsight_layer(features USES io learn PRIVATE PkgConfig::hwy PkgConfig::sqlite ${CMAKE_DL_LIBS})
