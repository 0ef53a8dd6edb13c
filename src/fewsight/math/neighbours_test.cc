#include "fewsight/math/neighbours.h"

#include <set>

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

Matrix UnitNoise(Index rows, Index cols) {
  Matrix points = Noise(rows, cols, 0);
  NormaliseRows(points);
  return points;
}

Neighbours InCells(Matrix& points, Index k) {
  Random random(0);
  Progress progress;
  const Cells cells = SplitIntoCells(points, random);
  points = Gather(points, cells.order);
  return NeighboursInCells(points, cells.starts, k, progress);
}

TEST(NeighboursTest, ExactSearchMatchesBruteForce) {
  for (const Index rows : {2, 9, 700}) {
    const Matrix points = UnitNoise(rows, 5);
    const Matrix cosines = PlainProduct(points, Transposed(points));
    const Neighbours found = ExactNeighbours(points, rows, 30);
    ASSERT_EQ(found.index.cols(), std::min<Index>(30, rows - 1));
    for (Index i = 0; i < rows; ++i) {
      const std::vector<Index> best = Largest(cosines.row(i), 31);
      for (Index place = 0; place < found.index.cols(); ++place) {
        EXPECT_NEAR(cosines(i, found.index(i, place)), cosines(i, best[place + 1]), 1e-6);
      }
    }
  }
}

TEST(NeighboursTest, SearchInCellsFindsNearlyAll) {
  Matrix points = UnitNoise(12000, 10);
  const Neighbours found = InCells(points, 10);
  const Neighbours exact = ExactNeighbours(points, 2000, 10);
  Index hits = 0;
  for (Index i = 0; i < 2000; ++i) {
    for (const std::int32_t j : exact.index.row(i)) hits += std::ranges::count(found.index.row(i), j);
  }
  EXPECT_GT(hits, 0.97 * 20000);
}

TEST(NeighboursTest, EqualPointsStillGetDifferentNeighbours) {
  Matrix points(7000, 4, 0.5F);
  const Neighbours found = InCells(points, 30);
  for (Index i = 0; i < points.rows(); i += 97) {
    std::set<Index> others(found.index.row(i).begin(), found.index.row(i).end());
    others.erase(i);
    others.erase(-1);
    EXPECT_EQ(others.size(), 30U);
  }
}

}  // namespace
}  // namespace fewsight
