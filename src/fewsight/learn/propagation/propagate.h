// The default method: labels for a whole pool from a few examples.
#pragma once

#include <vector>

#include "fewsight/learn/propagation/pool.h"

namespace fewsight {

struct Propagation {
  Predictions predictions;  // For each row. Examples keep their class, with confidence 1.
  std::vector<float>
      novelty;  // For each row: high if it is unlike every example. A ranking, not a probability.
};

// `examples` are rows, with at least one in each of at least two classes.
Propagation Propagate(const Pool& pool, const Examples& examples, Progress& progress);

}  // namespace fewsight
