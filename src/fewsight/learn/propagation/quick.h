// Answers for a large pool within the time of a key press.
#pragma once

#include "fewsight/learn/propagation/propagate.h"

namespace fewsight {

// The default method runs on a fixed sample, and each other node follows its nearest in that. A small pool is
// its own sample.
class QuickLearner {
 public:
  QuickLearner(const Pool& pool, Progress& progress);  // It refers to the pool.

  Propagation Learn(const Examples& examples) const;  // As Propagate.

 private:
  const Pool& pool_;
  BasicMatrix<Index> nearest_;  // For each node, some of the sample's.
};

// The pool's rows, so that those side by side are alike.
std::vector<Index> OrderBySimilarity(const Pool& pool);

}  // namespace fewsight
