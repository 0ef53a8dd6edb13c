fewsight_layer(report USES detect)

# The page's files become one header.
foreach(name report.html report.css shared.js classes.js topics.js tags.js selection.js detections.js render.js)
  file(READ page/${name} text)
  string(REGEX REPLACE ".*\\." "" kind ${name})
  string(APPEND report_${kind} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
endforeach()
configure_file(page/embedded.h.in generated/embedded_page.h @ONLY)
target_include_directories(fewsight_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
