// A linear support vector machine with hinge loss, by dual coordinate descent (Hsieh et al., 2008).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct SvmOptions {
  float cost = 1;           // Of a margin violation, against half the squared length of the weights.
  float tolerance = 1e-3F;  // On the optimality conditions.
  int most_epochs = 2000;
  std::uint64_t seed = 0;
};

struct LinearSvm {
  std::vector<float> weights;
  float intercept = 0;  // Not penalised, as in LIBSVM.
  bool converged = false;
};

// `signs` is -1 or +1 for each row.
LinearSvm FitLinearSvm(MatrixView rows, std::span<const float> signs, const SvmOptions& options,
                       const Progress& progress);

}  // namespace fewsight
