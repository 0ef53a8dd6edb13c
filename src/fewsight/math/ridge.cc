#include "fewsight/math/ridge.h"

#include <vector>

#include "fewsight/math/kernels.h"

namespace fewsight {

void SolveRidge(MatrixView data, std::span<const Index> rows, std::span<const float> mean, float ridge,
                int steps, MutableView rhs) {
  Matrix residuals(rhs);
  Matrix directions(rhs);
  Matrix images(rhs);
  std::vector<float> shifts(rhs.rows());
  std::vector<float> totals(rhs.rows());
  for (Index k = 0; k < rhs.rows(); ++k) std::ranges::fill(rhs.row(k), 0);
  for (int step = 0; step < steps; ++step) {
    std::ranges::fill(images.values(), 0);
    for (Index k = 0; k < rhs.rows(); ++k)
      std::tie(shifts[k], totals[k]) = std::pair(Dot(mean, directions.row(k)), 0);
    for (const Index i : rows) {  // One pass through memory serves both products and all systems.
      for (Index k = 0; k < rhs.rows(); ++k) {
        const float along = Dot(data.row(i), directions.row(k)) - shifts[k];
        Axpy(along, data.row(i), images.row(k));
        totals[k] += along;
      }
    }
    for (Index k = 0; k < rhs.rows(); ++k) {
      const std::span direction = directions.row(k);
      const std::span residual = residuals.row(k);
      Axpy(-totals[k], mean, images.row(k));
      Axpy(ridge, direction, images.row(k));
      const float square = Dot(residual, residual);
      if (square < 1e-24F) continue;
      const float length = square / Dot(direction, images.row(k));
      Axpy(length, direction, rhs.row(k));
      Axpy(-length, images.row(k), residual);
      const float keep = Dot(residual, residual) / square;
      for (std::size_t j = 0; j < direction.size(); ++j) direction[j] = residual[j] + keep * direction[j];
    }
  }
}

}  // namespace fewsight
