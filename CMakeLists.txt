cmake_minimum_required(VERSION 3.25)
project(fewsight VERSION 0.1.0 LANGUAGES C CXX)

option(FEWSIGHT_TESTS "Build the unit tests" OFF)
option(FEWSIGHT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno)
if(FEWSIGHT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
if(FEWSIGHT_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  find_package(rapidcheck REQUIRED)
endif()

include(cmake/layer.cmake)

# From the bottom up: a layer can use only what stands above it in this list.
add_subdirectory(src/fewsight/base)
add_subdirectory(src/fewsight/math)
add_subdirectory(src/fewsight/io)
add_subdirectory(src/fewsight/learn)
add_subdirectory(src/fewsight/features)
add_subdirectory(src/fewsight/detect)
add_subdirectory(src/fewsight/report)
add_subdirectory(src/fewsight/jobs)
add_subdirectory(src/fewsight/cli)

add_subdirectory(src/openvino_module)
add_subdirectory(bench)
