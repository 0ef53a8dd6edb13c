#include "fewsight/math/ridge.h"

#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(RidgeTest, SolvesTheNormalEquations) {
  Matrix data = Noise(40, 9, 1);
  const Matrix wanted = Noise(2, 9, 2);
  const std::vector<float> mean = MeasureColumns(data).mean;
  Matrix solution = wanted;
  SolveRidge(data, CountUpTo(40), mean, /*ridge=*/3, /*steps=*/20, solution);
  for (Index i = 0; i < 40; ++i) Axpy(-1, mean, data.row(i));
  Matrix normal = PlainProduct(Transposed(data), data);
  for (Index j = 0; j < 9; ++j) normal(j, j) += 3;
  EXPECT_TRUE(Near(PlainProduct(solution, normal), wanted, 1e-4F));
}

}  // namespace
}  // namespace fewsight
