find_package(CURL REQUIRED)
fewsight_layer(nn USES formats PRIVATE CURL::libcurl)
