find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE fewsight_cli)

if(SKBUILD)
  install(TARGETS _core DESTINATION fewsight)
else()
  # build/python is a package to import without installing it.
  set(package "${PROJECT_BINARY_DIR}/python/fewsight")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(MAKE_DIRECTORY "${package}")
  file(GLOB modules CONFIGURE_DEPENDS fewsight/*.py fewsight/estimators)
  foreach(path ${modules} "${PROJECT_BINARY_DIR}/libfewsight_openvino.so")
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK "${path}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
