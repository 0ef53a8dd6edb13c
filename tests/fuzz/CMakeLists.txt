add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cc)
target_link_libraries(fuzzer PRIVATE fewsight_jobs -fsanitize=fuzzer)
target_compile_definitions(fuzzer PRIVATE MODELS="${PROJECT_SOURCE_DIR}/tests/data/models")
