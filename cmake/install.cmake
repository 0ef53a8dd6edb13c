# cmake --install: the program, and all the layers up to jobs as one shared library, for find_package(fewsight).
include(CMakePackageConfigHelpers)

file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_library(fewsight_shared SHARED "${PROJECT_BINARY_DIR}/empty.cc")
foreach(layer ${library_layers})
  target_sources(fewsight_shared PRIVATE $<TARGET_OBJECTS:fewsight_${layer}>)
endforeach()
target_link_libraries(fewsight_shared PRIVATE fewsight_jobs INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_features(fewsight_shared INTERFACE cxx_std_20)
set_target_properties(fewsight_shared PROPERTIES OUTPUT_NAME fewsight EXPORT_NAME fewsight)

# The headers that docs/cpp.md names, and those that they include.
set(waiting base/error base/parallel jobs/apply jobs/classify jobs/detect jobs/export jobs/features jobs/score jobs/select
  jobs/suggest jobs/tag jobs/topics learn/classify learn/topics/topics learn/bags/fit learn/selection/select
  math/sparse_pca math/svm)
while(waiting)
  list(POP_FRONT waiting header)
  if(NOT header IN_LIST installed)
    list(APPEND installed ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES src/fewsight/${header}.h DESTINATION include/fewsight/${folder})
    file(STRINGS src/fewsight/${header}.h included REGEX "^#include \"fewsight/")
    list(TRANSFORM included REPLACE "^#include \"fewsight/(.*)\\.h\"$" "\\1")
    list(APPEND waiting ${included})
  endif()
endwhile()

install(TARGETS fewsight DESTINATION bin)
install(TARGETS fewsight_shared EXPORT targets DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT targets NAMESPACE fewsight:: DESTINATION lib/cmake/fewsight)
write_basic_package_version_file(fewsight-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/fewsight-config.cmake "${PROJECT_BINARY_DIR}/fewsight-config-version.cmake"
  DESTINATION lib/cmake/fewsight)
