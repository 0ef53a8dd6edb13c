#include "fewsight/math/svm.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(SvmTest, FindsTheWidestMarginFarFromTheOrigin) {
  const float rows[] = {100, 0, 99, 3, 97, -2, 98, 1, 104, 0, 107, 1};
  const LinearSvm svm =
      FitLinearSvm({Matrix({rows, 6, 2})}, CountUpTo(6), std::vector<float>{-1, -1, -1, -1, 1, 1},
                   {.tolerance = 1e-5F}, Progress());
  EXPECT_TRUE(svm.converged);
  EXPECT_TRUE(Near(AsRow(svm.weights), AsRow(std::vector<float>{0.5F, 0}), 1e-3F));
  EXPECT_NEAR(svm.intercept, -51, 0.05);
}

// At the optimum the duals' objective meets the weights'.
TEST(SvmTest, ClosesTheDualityGap) {
  const Planted data = PlantBlobs({150, 50}, 12, 0.4F, 1);
  std::vector<float> signs;
  for (const int c : data.classes) signs.push_back(c == 1 ? 1 : -1);
  for (const AnyMatrix& rows : {AnyMatrix{data.rows}, AnyMatrix{.sparse = ToSparse(data.rows)}}) {
    const LinearSvm svm =
        FitLinearSvm(rows, CountUpTo(200), signs, {.cost = 0.3F, .tolerance = 1e-4F}, Progress());
    double loss = 0;
    for (Index i = 0; i < 200; ++i)
      loss += 0.3 * std::max(0.0F, 1 - signs[i] * (rows.Dot(i, svm.weights) + svm.intercept));
    EXPECT_NEAR(Dot(svm.weights, svm.weights) + loss, Sum(svm.duals), 0.01);
  }
}

}  // namespace
}  // namespace fewsight
