#include "fewsight/math/pca.h"

#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(PcaTest, RecoversPlantedAxesAndStopsAtTheRank) {
  const Matrix axes = OrthonormalColumns(Noise(200, 3, 1));
  Matrix scores = OrthonormalColumns(Noise(400, 3, 2));
  ScaleColumns(scores, std::vector<float>{60, 40, 20});
  Random random(0);
  const Eigensystem found = PrincipalAxes(RowProducts(scores, axes), 10, random);
  EXPECT_TRUE(Near(AsRow(found.values), AsRow(std::vector<float>{9, 4, 1}), 1e-3F));
  for (Index j = 0; j < 3; ++j) EXPECT_NEAR(std::abs(CrossProduct(found.vectors, axes)(j, j)), 1, 1e-4);
}

TEST(DecomposeTest, WhiteningFactorInverts) {
  const Matrix rows = Noise(30, 6, 0);
  Matrix gram = CrossProduct(rows, rows);
  const Matrix factor = WhiteningFactor(gram, 2);
  for (Index j = 0; j < 6; ++j) gram(j, j) += 2;
  EXPECT_TRUE(
      Near(Product(RowProducts(factor, factor), gram), OneHot(std::vector{0, 1, 2, 3, 4, 5}, 6), 1e-5F));
}

}  // namespace
}  // namespace fewsight
