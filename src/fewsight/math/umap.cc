#include "fewsight/math/umap.h"

#include <cmath>

#include "fewsight/math/neighbours.h"
#include "fewsight/math/pca.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kNeighbours = 8;
constexpr int kEpochs = 160;
constexpr int kPullsPerEpoch = 2;
constexpr int kPushesPerEpoch = 6;

void FitToUnitSquare(Matrix& plane) {
  for (Index axis = 0; axis < 2; ++axis) {
    const Matrix values(plane.Cols(axis, axis + 1));
    const auto [lowest, highest] = std::ranges::minmax(values.values());
    for (Index i = 0; i < plane.rows(); ++i) {
      plane(i, axis) = highest > lowest ? (plane(i, axis) - lowest) / (highest - lowest) : 0.5F;
    }
  }
}

Matrix PrincipalPlane(MatrixView points, Random& random) {
  const Matrix centred =
      ColumnScaling{MeasureColumns(points).mean, std::vector<float>(points.cols(), 1)}.Apply(points);
  const Matrix axes = PrincipalAxes(centred, 2, random).vectors;
  Matrix plane(points.rows(), 2);
  MultiplyBlock(centred, Layout::kAsIs, axes, Layout::kAsIs, plane.Cols(0, axes.cols()));
  FitToUnitSquare(plane);
  return plane;
}

}  // namespace

Matrix Umap(MatrixView points, Random& random) {
  const Index n = points.rows();
  Matrix plane = PrincipalPlane(points, random);
  if (n <= 2 * kNeighbours) return plane;
  Scale(plane, 12);
  const Neighbours near = ExactNeighbours(points, n, kNeighbours);
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const float rate = 0.5F * (1 - static_cast<float>(epoch) / kEpochs);
    // A shift pairs every point with another, and is as good as a random partner for each.
    for (int push = 0; push < kPushesPerEpoch; ++push) {
      for (Index i = 0, j = 1 + random.Below(n - 1); i < n; ++i, j = j + 1 == n ? 0 : j + 1) {
        const float x = plane(i, 0) - plane(j, 0);
        const float y = plane(i, 1) - plane(j, 1);
        const float square = x * x + y * y;
        const float force = 2 * rate / ((0.1F + square) * (1 + square));
        plane(i, 0) += force * x;
        plane(i, 1) += force * y;
      }
    }
    for (int pull = 0; pull < kPullsPerEpoch; ++pull) {
      for (Index i = 0; i < n; ++i) {
        const Index j = near.index(i, (i + epoch * kPullsPerEpoch + pull) % kNeighbours);
        const float x = plane(i, 0) - plane(j, 0);
        const float y = plane(i, 1) - plane(j, 1);
        const float force = rate / (1 + x * x + y * y);
        plane(i, 0) -= force * x;
        plane(i, 1) -= force * y;
        plane(j, 0) += force * x;
        plane(j, 1) += force * y;
      }
    }
  }
  FitToUnitSquare(plane);
  return plane;
}

}  // namespace fewsight
