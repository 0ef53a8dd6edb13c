fewsight_layer(report USES image)
fewsight_embed(report Report page/report.html page/theme.css page/report.css page/dom.js page/shared.js page/classes.js
  page/topics.js page/tags.js page/selection.js page/detections.js page/render.js)
