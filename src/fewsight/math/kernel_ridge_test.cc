#include "fewsight/math/kernel_ridge.h"

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(KernelRidgeTest, TwoPointsMatchTheClosedForm) {
  const Matrix points = OneHot(std::vector{0, 1}, 2);
  const float targets[] = {1, -1};
  const KernelRidge model = FitKernelRidge(points, {targets, 2, 1}, points, 2, 0.5F).model;
  const float eigenvalue = 1 - std::exp(-2.0F);
  EXPECT_NEAR(model.Predict(points)(0, 0), eigenvalue / (eigenvalue + 0.5F), 1e-3);
}

TEST(KernelRidgeTest, LeftOutPredictionsEqualRefittingWithoutTheRow) {
  Matrix points = Noise(40, 6, 0);
  NormaliseRows(points);
  const Matrix targets = Noise(40, 2, 1);
  const Matrix centres(points.Rows(0, 15));
  const KernelRidge without_first =
      FitKernelRidge(points.Rows(1, 40), targets.Rows(1, 40), centres, 2, 0.1F).model;
  EXPECT_TRUE(Near(FitKernelRidge(points, targets, centres, 2, 0.1F).left_out.Rows(0, 1),
                   without_first.Predict(points.Rows(0, 1)), 1e-3F));
}

}  // namespace
}  // namespace fewsight
