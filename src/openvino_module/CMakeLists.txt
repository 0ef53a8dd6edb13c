# The wheel's CMake config would bring its own oneTBB targets and ABI flags into the whole build, so the module names
# the library itself.
set(FEWSIGHT_OPENVINO "" CACHE PATH "The folder of the openvino wheel, which has include/ and libs/")
file(GLOB openvino_library "${FEWSIGHT_OPENVINO}/libs/libopenvino.so.*")
if(NOT openvino_library)
  message(WARNING "FEWSIGHT_OPENVINO is not set, so this build cannot run networks. ./run build sets it.")
  return()
endif()

add_library(fewsight_openvino MODULE dinov2.cc linear.cc module.cc onnx.cc resnet.cc)
target_include_directories(fewsight_openvino SYSTEM PRIVATE "${FEWSIGHT_OPENVINO}/include")
target_include_directories(fewsight_openvino PRIVATE ..)
target_compile_options(fewsight_openvino PRIVATE -O1)  # It only builds graphs.
target_link_libraries(fewsight_openvino PRIVATE "${openvino_library}")
set_target_properties(fewsight_openvino PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(fewsight fewsight_openvino)
