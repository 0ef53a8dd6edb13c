// Ridge regression on unit rows with the kernel exp(sharpness * (cosine - 1)), in the span of some centres
// (Nystrom). With the training rows as centres it is exact kernel ridge regression.
#pragma once

#include "fewsight/math/matrix.h"

namespace fewsight {

struct KernelRidge {
  float sharpness = 2;
  Matrix centres;
  Matrix weights;  // centres x outputs.

  Matrix Predict(MatrixView points) const;
};

struct KernelRidgeFit {
  KernelRidge model;
  Matrix left_out;  // For each training row, the prediction from the other rows' targets.
};

// Costs O(rows * centres^2).
KernelRidgeFit FitKernelRidge(MatrixView points, MatrixView targets, Matrix centres, float sharpness,
                              float ridge);

}  // namespace fewsight
