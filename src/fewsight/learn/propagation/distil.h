// From a labelled pool to a model that needs neither the pool nor its graph.
#pragma once

#include "fewsight/learn/classifier.h"
#include "fewsight/learn/propagation/pool.h"

namespace fewsight {

// `predictions` and `examples` are about the pool's rows.
Classifier Distil(const Pool& pool, const Predictions& predictions, const Examples& examples,
                  Progress& progress);

// About `count` rows to teach a model with: a random sample without copies, filled up so that small classes
// have some too.
std::vector<Index> SampleRows(const Pool& pool, const Predictions& predictions, int classes, Index count);

}  // namespace fewsight
