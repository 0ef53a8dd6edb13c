// Data and comparisons for the unit tests.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

inline Matrix Noise(Index rows, Index cols, std::uint64_t seed) {
  Random random(seed);
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = random.Normal();
  return matrix;
}

struct Planted {
  Matrix rows;
  std::vector<int> classes;
};

// Gaussian blobs of deviation 1 and the given sizes, whose centres have deviation `spread`.
inline Planted PlantBlobs(const std::vector<Index>& sizes, Index cols, float spread, std::uint64_t seed) {
  const Matrix centres = Noise(std::ssize(sizes), cols, seed + 1000);
  Planted planted;
  for (int c = 0; c < std::ssize(sizes); ++c) planted.classes.insert(planted.classes.end(), sizes[c], c);
  planted.rows = Noise(std::ssize(planted.classes), cols, seed);
  for (Index i = 0; i < planted.rows.rows(); ++i) {
    for (Index j = 0; j < cols; ++j) planted.rows(i, j) += spread * centres(planted.classes[i], j);
  }
  return planted;
}

inline Matrix PlainProduct(MatrixView a, MatrixView b) {
  Matrix out(a.rows(), b.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.cols(); ++j) {
      double sum = 0;
      for (Index k = 0; k < a.cols(); ++k) sum += double{a(i, k)} * b(k, j);
      out(i, j) = static_cast<float>(sum);
    }
  }
  return out;
}

inline testing::AssertionResult Near(MatrixView found, MatrixView expected, float tolerance) {
  if (found.rows() != expected.rows() || found.cols() != expected.cols())
    return testing::AssertionFailure() << "shapes differ";
  for (Index i = 0; i < found.rows(); ++i) {
    for (Index j = 0; j < found.cols(); ++j) {
      if (std::abs(found(i, j) - expected(i, j)) <= tolerance) continue;
      return testing::AssertionFailure()
             << found(i, j) << " is not " << expected(i, j) << " at " << i << ", " << j;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace fewsight
