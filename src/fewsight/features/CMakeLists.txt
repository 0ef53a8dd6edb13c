fewsight_layer(features USES io PRIVATE PkgConfig::hwy)
