fewsight_layer(jobs USES pipeline)
