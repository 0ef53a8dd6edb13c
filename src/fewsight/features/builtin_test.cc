#include "fewsight/features/builtin.h"

#include <numbers>

#include "fewsight/features/classic.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

// Brightness rises along `angle`.
Image Ramp(ImageShape shape, float angle) {
  Image image(shape);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      image.pixels[y * shape.width + x] =
          0.5F + 0.01F * (static_cast<float>(x) * std::cos(angle) + static_cast<float>(y) * std::sin(angle));
    }
  }
  return image;
}

Matrix Describe(const Extractor& extractor, const Image& image) {
  Matrix values(1, extractor.info().size);
  extractor.Extract(image, values.row(0), nullptr);
  return values;
}

TEST(FeaturesTest, TheStrongestFeatureOfARampIsTheEdgeAcrossIt) {
  const ImageShape shape{37, 21, 1};
  for (const auto& extractor : {MakeSoftGradients(shape), MakeHog(shape)}) {
    for (const float angle : {kPi / 6, kPi / 2, 5 * kPi / 6, -kPi / 2}) {
      const Index strongest = Largest(Describe(*extractor, Ramp(shape, angle)).row(0), 1)[0];
      EXPECT_NEAR(std::cos(*extractor->Places()[strongest].edge - angle), 0, 0.01) << angle;
    }
  }
}

TEST(FeaturesTest, ADotIsSeenWhereItIs) {
  Image image({32, 32, 3});
  image.plane(0)[4 * 32 + 28] = 1;
  const auto extractor = MakePatches(image.shape);
  const Place place = extractor->Places()[Largest(Describe(*extractor, image).row(0), 1)[0]];
  EXPECT_EQ(place.x, 0.875F);
  EXPECT_EQ(place.y, 0.125F);
}

TEST(FeaturesTest, BlankImagesOfAnySizeGiveZeros) {
  for (const ImageShape shape : {ImageShape{1, 1, 3}, {2, 17, 3}, {64, 3, 3}}) {
    for (const auto& extractor : {MakeSoftGradients(shape), MakePatches(shape), MakeHog(shape)}) {
      Image image(shape);
      std::ranges::fill(image.pixels, 0.7F);
      EXPECT_TRUE(Near(Describe(*extractor, image), Matrix(1, extractor->info().size), 0));
    }
  }
}

}  // namespace
}  // namespace fewsight
