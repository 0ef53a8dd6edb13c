# cmake --install: the program, and all the layers up to jobs as one shared library, for find_package(fewsight).
include(CMakePackageConfigHelpers)

file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_library(fewsight_shared SHARED "${PROJECT_BINARY_DIR}/empty.cc")
foreach(layer ${library_layers})
  target_sources(fewsight_shared PRIVATE $<TARGET_OBJECTS:fewsight_${layer}>)
  install(DIRECTORY src/fewsight/${layer} DESTINATION include/fewsight FILES_MATCHING PATTERN "*.h"
    PATTERN page EXCLUDE PATTERN testing.h EXCLUDE)
endforeach()
target_link_libraries(fewsight_shared PRIVATE fewsight_jobs INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_features(fewsight_shared INTERFACE cxx_std_20)
set_target_properties(fewsight_shared PROPERTIES OUTPUT_NAME fewsight EXPORT_NAME fewsight)

install(TARGETS fewsight DESTINATION bin)
install(TARGETS fewsight_shared EXPORT targets DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT targets NAMESPACE fewsight:: DESTINATION lib/cmake/fewsight)
write_basic_package_version_file(fewsight-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/fewsight-config.cmake "${PROJECT_BINARY_DIR}/fewsight-config-version.cmake"
  DESTINATION lib/cmake/fewsight)
