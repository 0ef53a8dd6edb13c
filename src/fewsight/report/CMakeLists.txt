fewsight_layer(report USES features)

# The page's files become one header.
foreach(kind html css js)
  file(READ page/report.${kind} report_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.${kind})
endforeach()
configure_file(page/embedded.h.in generated/embedded_page.h @ONLY)
target_include_directories(fewsight_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
