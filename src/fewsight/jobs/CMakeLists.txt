fewsight_layer(jobs USES report)
set_source_files_properties(run.cc PROPERTIES COMPILE_DEFINITIONS FEWSIGHT_VERSION="${PROJECT_VERSION}")
