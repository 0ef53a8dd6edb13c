#include "fewsight/features/words/sift.h"

#include "fewsight/features/maps.h"
#include "fewsight/features/words/local.h"
#include "fewsight/features/words/one_scene.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

Image Clouds(int side, std::uint64_t seed) {
  Image image({side, side, 1});
  Blur(Noise(side, side, seed), 3, {image.pixels.data(), side, side});
  for (float& value : image.pixels) value = 0.5F + 1.5F * value;
  return image;
}

Matrix UnitRows(const Descriptors& found) {
  Matrix rows(found.size(), found.width);
  Widen(found.values, rows.values());
  NormaliseRows(rows);
  return rows;
}

TEST(SiftTest, FindsAGaussianBlobAtItsPlaceAndSize) {
  for (const float sigma : {3.0F, 7.0F, 12.0F}) {
    Image image({160, 128, 1});
    for (int y = 0; y < 128; ++y) {
      for (int x = 0; x < 160; ++x)
        image.pixels[y * 160 + x] = std::exp(
            -(std::pow(float(x) - 70.4F, 2.0F) + std::pow(float(y) - 61.0F, 2.0F)) / (2 * sigma * sigma));
    }
    const Keypoint blob = ScaleSpace(image, 0).FindBlobs(1).at(0);
    EXPECT_NEAR(blob.x, 70.4, 0.3);
    EXPECT_NEAR(blob.y, 61, 0.3);
    EXPECT_NEAR(blob.sigma, sigma / std::exp2(1.0 / 6),
                0.05 * sigma);  // A difference is named by its lower level.
  }
}

TEST(SiftTest, DescriptorsSurviveATurnAndAChangeOfSize) {
  const Image image = Clouds(200, 1);
  const auto source = [](float x, float y) {
    return std::pair(100 + 0.64F * (x - 100) - 0.48F * (y - 100),
                     100 + 0.48F * (x - 100) + 0.64F * (y - 100));
  };
  Image turned(image.shape);
  for (int y = 0; y < 200; ++y) {
    for (int x = 0; x < 200; ++x) {
      const auto [u, v] = source(float(x), float(y));
      turned.pixels[y * 200 + x] = image.pixels[std::clamp<Index>(std::lround(v), 0, 199) * 200 +
                                                std::clamp<Index>(std::lround(u), 0, 199)];
    }
  }
  const Descriptors a = kKeypointWords.find(image);
  const Descriptors b = kKeypointWords.find(turned);
  const std::vector<int> nearest = BestColumns(RowProducts(UnitRows(b).Rows(0, 100), UnitRows(a)));
  Index right = 0;
  for (Index i = 0; i < 100; ++i) {
    const auto [u, v] = source(200 * b.spots[i].x, 200 * b.spots[i].y);
    right += std::hypot(u - 200 * a.spots[nearest[i]].x, v - 200 * a.spots[nearest[i]].y) < 2 ? 1 : 0;
  }
  EXPECT_GE(right, 75);
  const Descriptors other = kKeypointWords.find(Clouds(200, 2));
  EXPECT_TRUE(ShowOneScene(std::vector{&a, &b}));
  EXPECT_FALSE(ShowOneScene(std::vector{&a, &other}));
}

TEST(SiftTest, ARampFillsOneDirectionOfEachDenseCell) {
  Image ramp({64, 48, 1});
  for (Index i = 0; i < ramp.shape.area(); ++i) ramp.pixels[i] = static_cast<float>(i % 64) / 64;
  const Descriptors found = DescribeDensely(ramp);
  EXPECT_EQ(found.size(), 7 * 5 + 5 * 3);
  for (std::size_t i = 0; i < found.values.size(); ++i) ASSERT_EQ(found.values[i], i % 8 == 0 ? 127 : 0);
}

TEST(SiftTest, BlankAndTinyPicturesAreSafe) {
  for (const ImageShape shape : {ImageShape{1, 1, 1}, {3, 900, 3}, {900, 1, 1}, {40, 40, 3}}) {
    for (const WordKind* kind : {&kKeypointWords, &kDenseWords, &kMserWords})
      EXPECT_EQ(kind->find(Image(shape)).size(), 0);
    EXPECT_GT(kColourWords.find(Image(shape)).size(), 0);
  }
}

}  // namespace
}  // namespace fewsight
