fewsight_layer(detect USES features learn PRIVATE PkgConfig::hwy OpenCV::modules)
