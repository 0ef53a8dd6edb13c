# The wheel's CMake config would bring its own oneTBB targets and ABI flags into the whole build, so the module names
# the library itself.
set(FEWSIGHT_OPENVINO "" CACHE PATH "The folder of the openvino wheel, which has include/ and libs/")
if(NOT FEWSIGHT_OPENVINO AND Python_EXECUTABLE)  # The package is only looked up, because importing it would send telemetry.
  execute_process(COMMAND "${Python_EXECUTABLE}" -c
    "import importlib.util; print(importlib.util.find_spec('openvino').submodule_search_locations[0])"
    OUTPUT_VARIABLE FEWSIGHT_OPENVINO OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
file(GLOB openvino_library "${FEWSIGHT_OPENVINO}/libs/libopenvino.so.*")
if(NOT openvino_library)
  message(WARNING "FEWSIGHT_OPENVINO is not set, so this build cannot run networks. ./run build sets it.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(fewsight_openvino MODULE ${sources})
target_include_directories(fewsight_openvino SYSTEM PRIVATE "${FEWSIGHT_OPENVINO}/include")
target_include_directories(fewsight_openvino PRIVATE ..)
target_compile_options(fewsight_openvino PRIVATE -O1)  # It only builds graphs.
target_link_libraries(fewsight_openvino PRIVATE "${openvino_library}")
set_target_properties(fewsight_openvino PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(fewsight fewsight_openvino)

if(SKBUILD)
  set_target_properties(fewsight_openvino PROPERTIES INSTALL_RPATH "$ORIGIN/../openvino/libs")
  install(TARGETS fewsight_openvino DESTINATION fewsight)
else()
  set_target_properties(fewsight_openvino PROPERTIES INSTALL_RPATH "$ORIGIN/fewsight")
  install(TARGETS fewsight_openvino DESTINATION lib)
  install(DIRECTORY "${FEWSIGHT_OPENVINO}/libs/" DESTINATION lib/fewsight)
endif()
