#include "fewsight/math/simplex_qp.h"

#include <cmath>
#include <limits>

#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {

Matrix BestVertices(MatrixView merit, MatrixView allowed, Index k) {
  Matrix vertices(merit.rows(), merit.cols());
  ForEachRow(merit, [&](Index row) {
    std::vector<float> values(merit.row(row).begin(), merit.row(row).end());
    Index available = merit.cols();
    for (Index j = 0; j < allowed.cols(); ++j) {
      if (allowed(row, j) != 0) continue;
      values[j] = -std::numeric_limits<float>::infinity();
      --available;
    }
    const std::vector<Index> chosen = Largest(values, std::min(k, available));
    for (const Index j : chosen) vertices(row, j) = 1 / static_cast<float>(chosen.size());
  });
  return vertices;
}

Matrix SolveByIpfp(const SimplexPrograms& programs, const Progress& progress) {
  Matrix weights = programs.start;
  Matrix descent = programs.multiply(weights);  // Minus the gradient.
  Scale(descent, -2);
  AddScaled(descent, -1, programs.linear);
  for (int step = 0; step < programs.max_steps; ++step) {
    progress.ThrowIfCancelled();
    Matrix direction = BestVertices(descent, programs.allowed, programs.k);
    AddScaled(direction, -1, weights);
    const Matrix image = programs.multiply(direction);
    bool moved = false;
    for (Index row = 0; row < weights.rows(); ++row) {
      const float gain = Dot(descent.row(row), direction.row(row));
      const float steepest =
          std::abs(std::ranges::max(descent.row(row), {}, [](float value) { return std::abs(value); }));
      if (gain <= 1e-7F * steepest) continue;
      const float curvature = Dot(direction.row(row), image.row(row));
      const float length = 2 * curvature <= gain ? 1 : gain / (2 * curvature);
      Axpy(length, direction.row(row), weights.row(row));
      Axpy(-2 * length, image.row(row), descent.row(row));
      moved = true;
    }
    if (!moved) break;
  }
  return weights;
}

}  // namespace fewsight
