fewsight_layer(learn USES math)
