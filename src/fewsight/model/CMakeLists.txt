fewsight_layer(model USES detect)
