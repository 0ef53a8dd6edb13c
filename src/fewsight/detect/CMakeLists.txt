fewsight_layer(detect USES features PRIVATE PkgConfig::hwy opencv)
