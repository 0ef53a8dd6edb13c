fewsight_layer(pipeline USES model report)
set_source_files_properties(run.cc PROPERTIES COMPILE_DEFINITIONS FEWSIGHT_VERSION="${PROJECT_VERSION}")
