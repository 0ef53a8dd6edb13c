// Labels on bags of rows, such as the shots of a video, some of which do not show the subject.
#pragma once

#include <vector>

#include "fewsight/learn/propagation/pool.h"

namespace fewsight {

struct LabelledBag {
  std::vector<Index> rows;
  int of_class = 0;
};

// Adds the rows of each bag that are more like their class's other examples than like any other class's, and
// always the best one. Titles and empty scenes occur under several labels, so they are left out.
Examples AddBags(const Pool& pool, Examples examples, std::span<const LabelledBag> bags);

}  // namespace fewsight
