pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
fewsight_layer(review USES jobs PRIVATE PkgConfig::httplib)
fewsight_embed(review Review page/review.html ../report/page/theme.css page/review.css ../report/page/dom.js
  page/store.js page/grid.js page/large.js page/actions.js page/main.js)
