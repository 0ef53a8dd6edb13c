#include "fewsight/features/curvature.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(CurvatureTest, CirclesHaveTheirRadiusAndPointToTheirCentre) {
  for (const float radius : {8.0F, 16.0F, 32.0F, 64.0F}) {
    BasicMatrix<std::uint8_t> disc(160, 160);
    for (int y = 0; y < 160; ++y) {
      for (int x = 0; x < 160; ++x)
        disc(y, x) = std::uint8_t(
            255 * std::clamp(radius - std::hypot(float(x) - 79.6F, float(y) - 80.3F) + 0.5F, 0.0F, 1.0F));
    }
    const std::vector<Bend> bends = MeasureBends(disc);
    double curvature = 0;
    double inward = 0;
    for (const Bend& bend : bends) {
      curvature += bend.curvature / double(bends.size());
      inward += std::cos(bend.inward - std::atan2(80.3 - bend.y, 79.6 - bend.x)) / double(bends.size());
    }
    EXPECT_NEAR(1 / curvature, radius, 0.06 * radius);
    EXPECT_GT(inward, 0.9);
  }
}

TEST(CurvatureTest, SelfSimilarityIsTheIntersectionOfEachPair) {
  const float cells[] = {3, 1, 2, 2, 0, 4};
  std::vector<float> pairs(3);
  SelfSimilarity({cells, 3, 2}, pairs);
  const float length = std::sqrt(14.0F);
  EXPECT_TRUE(Near(AsRow(pairs), AsRow(std::vector{3 / length, 1 / length, 2 / length}), 1e-6F));
}

}  // namespace
}  // namespace fewsight
