# fewsight_layer(NAME [USES layers...] [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the library fewsight_NAME from the current folder's sources, and the program NAME_test from its *_test.cc.
# The layer's include path holds links to its own folder and to the layers that it USES, and nothing else, so an
# include against the order of the layers does not compile.
function(fewsight_layer name)
  cmake_parse_arguments(arg "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  list(TRANSFORM arg_USES PREPEND fewsight_)

  set(include_root "${PROJECT_BINARY_DIR}/include/${name}/src")
  file(MAKE_DIRECTORY "${include_root}/fewsight")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/fewsight/${name}" SYMBOLIC)

  add_library(fewsight_${name} STATIC ${sources})
  target_include_directories(fewsight_${name} PUBLIC "${include_root}")
  target_link_libraries(fewsight_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  if(FEWSIGHT_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_compile_options(${name}_test PRIVATE -O1)  # Tests take longer to compile than to run.
    target_link_libraries(${name}_test PRIVATE fewsight_${name} ${arg_PRIVATE} GTest::gmock_main rapidcheck)
    gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endfunction()

# fewsight_embed(LAYER Name FILES...)
#
# Joins a page's files by their kind into embedded_LAYER.h, as kNameHtml, kNameCss and kNameJs.
function(fewsight_embed layer name)
  foreach(path ${ARGN})
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    file(READ ${path} text)
    string(REGEX REPLACE ".*\\." "" kind ${path})
    string(APPEND ${kind} "${text}")
    set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embedded.h.in" generated/embedded_${layer}.h @ONLY)
  target_include_directories(fewsight_${layer} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# fewsight_import(TARGET HEADER LIBRARIES...)
#
# A target for a library that comes with neither a usable CMake config nor a pkg-config file.
function(fewsight_import target header)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  find_path(headers ${header} PATH_SUFFIXES opencv4 REQUIRED NO_CACHE)
  target_include_directories(${target} INTERFACE ${headers})
  foreach(name ${ARGN})
    find_library(library_${name} ${name} REQUIRED)
    target_link_libraries(${target} INTERFACE ${library_${name}})
  endforeach()
endfunction()
