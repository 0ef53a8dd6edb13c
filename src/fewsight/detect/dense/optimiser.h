// Muon (Jordan et al., 2024) for a head's hidden weights, and Adam for its biases and its output layers.
#pragma once

#include "fewsight/detect/dense/head.h"

namespace fewsight {

// The same singular vectors, with all but the least singular values brought near 1.
Matrix Orthogonalised(const Matrix& matrix);

class Optimiser {
 public:
  explicit Optimiser(const HeadShape& shape) : means_(shape), squares_(shape) {}

  // The gradient is the sum of `parts`, which are left as zeros. `pace` scales the rates.
  void Step(std::span<Head> parts, float pace, Head& head);

 private:
  Head means_;    // Of recent gradients,
  Head squares_;  // and of their squares.
  int steps_ = 0;
};

}  // namespace fewsight
