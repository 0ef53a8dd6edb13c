// A linear support vector machine, by dual coordinate descent with shrinking (Hsieh et al., 2008).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/math/any_matrix.h"

namespace fewsight {

struct SvmOptions {
  float cost = 1;             // Of a margin violation, against half the squared length of the weights.
  float positive_weight = 1;  // On that cost, for the rows of sign +1.
  bool squared = false;       // Whether violations count by their squares.
  float tolerance = 1e-3F;    // On the optimality conditions.
  int max_epochs = 2000;
  std::uint64_t seed = 0;
};

struct LinearSvm {
  std::vector<float> weights;
  float intercept = 0;       // Not penalised, as in LIBSVM.
  std::vector<float> duals;  // For each row that it was fitted to. The weights are their sum with signs.
  bool converged = false;
};

// Fits to some `rows` of the data, on the calling thread. `signs` is -1 or +1 for every row of the data.
// Columns whose mean is far larger than their spread should be centred first.
LinearSvm FitLinearSvm(const AnyMatrix& data, std::span<const Index> rows, std::span<const float> signs,
                       const SvmOptions& options, const Progress& progress);

}  // namespace fewsight
