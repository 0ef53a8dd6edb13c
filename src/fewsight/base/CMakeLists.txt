find_package(fmt REQUIRED GLOBAL)
find_package(TBB REQUIRED)
fewsight_layer(base PUBLIC fmt::fmt PRIVATE TBB::tbb)
