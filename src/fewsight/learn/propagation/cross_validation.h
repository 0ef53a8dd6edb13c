// Cross-validation on the labels, which weighs the ensemble's members.
#pragma once

#include <array>

#include "fewsight/learn/propagation/ensemble_scores.h"
#include "fewsight/learn/propagation/pool.h"
#include "fewsight/math/metrics.h"

namespace fewsight {

struct EnsembleWeights {
  std::array<float, kEnsembleSize> weights{};  // They sum to 1.
  Tally held_out;                              // Of the weighted sum, on labels that it did not see.
};

// Hides a quarter of the labels at a time, on a sample of the pool, and weighs the ensemble's members by how
// well they give them back. The fewer the labels, the nearer the weights stay to equal. `examples` are nodes.
EnsembleWeights CrossValidate(const Pool& pool, const Examples& examples, Progress& progress);

}  // namespace fewsight
