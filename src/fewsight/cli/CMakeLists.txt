find_package(CLI11 REQUIRED)
fewsight_layer(cli USES review PRIVATE CLI11::CLI11)

add_executable(fewsight main.cc)
target_link_libraries(fewsight PRIVATE fewsight_cli)
set_target_properties(fewsight PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
