#include "fewsight/detect/hog/scan.h"

#include "fewsight/math/kernels.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// Rings and noise, so that there are edges of every direction and curvature.
Photo Rings(bool mirrored) {
  Image image({96, 80, 3});
  Random random(1);
  for (int channel = 0; channel < 3; ++channel) {
    for (int i = 0; i < 96 * 80; ++i) {
      const int x = i % 96;
      const int y = i / 96;
      const double wave = std::sin(std::hypot(x - 30 - 9 * channel, y - 37) / 3);
      image.plane(channel)[y * 96 + (mirrored ? 95 - x : x)] =
          static_cast<float>(0.45 + 0.35 * wave + 0.1 * random.Uniform());
    }
  }
  return {image, image.shape};
}

Channels ColourChannels() {
  Random random(0);
  return {LearnPalette(std::vector{Rings(false).Resize(16, 16)}, random)};
}

TEST(ScanTest, ScoresAreTheProductsWithEachWindow) {
  for (const Channels& channels : {ColourChannels(), Channels{.curvature = true}}) {
    const WindowShape shape{5, 6};
    const Matrix weights = Noise(1, shape.Size(channels), 2);
    Template model{shape, {weights.values().begin(), weights.values().end()}, 0.5F};
    for (std::size_t j = 0; j < model.weights.size(); j += 3) model.weights[j] = 0;
    const Pyramid pyramid(Rings(false), channels, 1, 0.6);
    const std::vector<Hit> hits = Scan(pyramid, channels, model, {0, 1e9}, -HUGE_VALF, 100'000);
    ASSERT_GT(hits.size(), 1000);
    std::vector<float> values(model.weights.size());
    for (const auto& [window, score] : hits) {
      pyramid.Read(window, shape, values);
      ASSERT_NEAR(score, Dot(values, model.weights) + model.bias, 2e-3);
    }
  }
}

TEST(ScanTest, MirroringThePhotoOnlyReordersAWindow) {
  const Channels channels = ColourChannels();
  const WindowShape shape{10, 8};
  std::vector<float> plain(shape.Size(channels));
  std::vector<float> mirrored(plain.size());
  CutWindow(Rings(false), channels, {16, 20, 32, 24}, shape, plain);
  CutWindow(Rings(true), channels, {48, 20, 32, 24}, shape, mirrored);
  std::vector<float> reordered;
  for (const int j : MirrorOrder(channels, shape)) reordered.push_back(plain[j]);
  EXPECT_GT(Dot(reordered, mirrored) / Dot(mirrored, mirrored), 0.98);
  EXPECT_LT(Dot(plain, mirrored) / Dot(mirrored, mirrored), 0.9);
}

TEST(ScanTest, SuppressionKeepsTheBestOfThoseThatOverlap) {
  const std::vector<Detection> found = {{{0, 0, 10, 10}, 1}, {{1, 0, 10, 10}, 3}, {{8, 0, 10, 10}, 2}};
  EXPECT_EQ(NonMaxSuppression(found, 0.4, 9), (std::vector<Index>{1, 2}));
}

TEST(ScanTest, APartOfABetterBoxFallsBehindItsNeighbour) {
  std::vector<Detection> found = {{{0, 0, 10, 30}, 1}, {{0, 0, 10, 10}, 0.5F}, {{8, 0, 10, 30}, 0.25F}};
  PenaliseNested(found);
  EXPECT_EQ(found[0].score, 1);
  EXPECT_EQ(found[1].score, 0.25F);
  EXPECT_EQ(found[2].box.height, 10);
}

}  // namespace
}  // namespace fewsight
