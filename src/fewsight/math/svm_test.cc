#include "fewsight/math/svm.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(SvmTest, FindsTheWidestMarginFarFromTheOrigin) {
  const float rows[] = {100, 0, 99, 3, 97, -2, 98, 1, 104, 0, 107, 1};
  const LinearSvm svm =
      FitLinearSvm({rows, 6, 2}, std::vector<float>{-1, -1, -1, -1, 1, 1}, {.tolerance = 1e-5F}, Progress());
  EXPECT_TRUE(svm.converged);
  EXPECT_TRUE(Near(AsRow(svm.weights), AsRow(std::vector<float>{0.5F, 0}), 1e-3F));
  EXPECT_NEAR(svm.intercept, -51, 0.05);
}

}  // namespace
}  // namespace fewsight
