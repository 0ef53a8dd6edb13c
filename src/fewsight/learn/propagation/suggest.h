// Choosing what a person should label next.
#pragma once

#include <vector>

#include "fewsight/learn/propagation/pool.h"

namespace fewsight {

// Up to `count` rows, the most useful first: a central, well-connected member of each of as many regions.
// Given `examples`, the regions are those that they leave uncovered or unclear. No row is a copy of another
// or of an example.
std::vector<Index> Suggest(const Pool& pool, const Examples& examples, Index count, Progress& progress);

}  // namespace fewsight
