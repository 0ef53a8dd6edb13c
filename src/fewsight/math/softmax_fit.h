// The few weights of a softmax over given terms.
#pragma once

#include <span>
#include <vector>

#include "fewsight/math/sparse.h"

namespace fewsight {

// The logit of class c in row i is weights[0] * base[c] + scores(i, c) * (the sum of weights[1 + t] *
// scales(t, c)). Takes a few Newton steps from `weights` on the cross-entropy to `targets`, whose rows may
// sum to less than 1 and then count less.
void FitSoftmax(std::span<const float> base, MatrixView scores, MatrixView scales,
                const SparseMatrix& targets, std::vector<double>& weights);

}  // namespace fewsight
