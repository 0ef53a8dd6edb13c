add_library(ensemble_probe MODULE EXCLUDE_FROM_ALL ensemble_probe.cc)
target_link_libraries(ensemble_probe PRIVATE fewsight_learn)

add_library(library_probe MODULE EXCLUDE_FROM_ALL library_probe.cc predictors.cc)
target_link_libraries(library_probe PRIVATE fewsight_jobs)

# Built for this very CPU, which is the best case for it.
add_executable(dlib_peer EXCLUDE_FROM_ALL dlib_peer.cc)
target_compile_options(dlib_peer PRIVATE -march=native)
target_compile_definitions(dlib_peer PRIVATE DLIB_JPEG_SUPPORT DLIB_PNG_SUPPORT)
target_link_libraries(dlib_peer PRIVATE Dlib::dlib png jpeg PkgConfig::blas)

add_executable(kernel_probe EXCLUDE_FROM_ALL kernel_probe.cc)
target_include_directories(kernel_probe PRIVATE .)
target_link_libraries(kernel_probe PRIVATE fewsight_features PkgConfig::hwy)

if(FEWSIGHT_TESTS)
  add_executable(predictors_test predictors_test.cc predictors.cc)
  target_link_libraries(predictors_test PRIVATE fewsight_learn GTest::gtest_main)
  add_test(NAME predictors COMMAND predictors_test)
  set_tests_properties(predictors PROPERTIES TIMEOUT 300)
endif()
