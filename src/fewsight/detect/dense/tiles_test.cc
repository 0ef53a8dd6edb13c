#include "fewsight/detect/dense/tiles.h"

#include "fewsight/detect/dense/decode.h"
#include "fewsight/detect/dense/loss.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

constexpr int kPatch = 14;
constexpr ImageShape kDrone{5472, 3648};

Resolution ResolutionFor(ImageShape photo, double side) {
  return ChooseResolution({.classes = {"a"}, .photos = {{photo, {{{5, 5, side, side}}}}}}, kPatch,
                          std::nullopt);
}

TEST(TilesTest, SmallerObjectsGetMorePatchesAndThenTiles) {
  EXPECT_LT(ResolutionFor(kDrone, 2000).side, ResolutionFor(kDrone, 300).side);
  EXPECT_EQ(CutTiles(kDrone, ResolutionFor(kDrone, 300), kPatch).size(), 1);
  const Tile finest = CutTiles(kDrone, ResolutionFor(kDrone, 20), kPatch).back();
  EXPECT_GE(SizeOf(finest.ToCells({0, 0, 20, 20})), kCellsAcross);
  EXPECT_EQ(CutTiles({300, 200}, ResolutionFor(kDrone, 20), kPatch).size(), 1);  // It has no finer detail.
}

TEST(TilesTest, TilesOfAnyPhotoFitTheNetworkAndCoverIt) {
  for (const ImageShape photo : {kDrone, {1, 1}, {1, 30000}, {9000, 40}, {700, 2100}}) {
    const std::vector<Tile> tiles = CutTiles(photo, {37, 6}, kPatch);
    double finest_cores = 0;
    for (const Tile& tile : tiles) {
      EXPECT_GT(tile.patches(), 37 * 36 - 1);
      EXPECT_LE(tile.patches(), 37 * 37);
      EXPECT_NEAR(tile.box.Intersection(tiles[0].box).area() / tile.box.area(), 1, 1e-9);
      if (tile.min_size == 0) finest_cores += tile.core.area();
    }
    EXPECT_NEAR(finest_cores / static_cast<double>(photo.area()), 1.04, 0.0401);
  }
}

TEST(TilesTest, AMirroredTileSwapsLeftAndRight) {
  Tile tile = MakeTile({100, 50, 200, 200}, 10);
  tile.mirrored = true;
  EXPECT_NEAR(tile.ToCells({100, 50, 20, 30}).IoU({18, 0, 2, 3}), 1, 1e-9);
  EXPECT_NEAR(tile.ToPhoto({18, 0, 2, 3}).IoU({100, 50, 20, 30}), 1, 1e-9);
}

// What a head without fault would answer.
Matrix PerfectAnswers(const HeadShape& shape, const Tile& tile, std::vector<GroundTruthBox> objects) {
  for (GroundTruthBox& object : objects) object.box = tile.ToCells(object.box);
  const Targets targets =
      MakeTargets(objects, kCellsAcross * tile.rows, kCellsAcross * tile.cols, shape.classes);
  Matrix answers(targets.weights.rows(), shape.outputs());
  for (const Positive& one : targets.positives) {
    if (std::ranges::min(one.distances) <= 0) continue;
    answers(one.cell, one.label) = 0.9F * one.bell;
    for (int side = 0; side < 4; ++side)
      answers(one.cell, shape.sides(one.label) + side) = std::log(one.distances[side]);
  }
  return answers;
}

TEST(TilesTest, EachObjectOfAnySizeIsFoundOnceAcrossTilesAndLevels) {
  constexpr HeadShape kShape{.classes = 6};
  Random random(0);
  std::vector<GroundTruthBox> objects;
  for (int label = 0; label < kShape.classes; ++label) {
    const double side = 24 << label;
    for (double x = 0; x + 2 * side < kDrone.width; x += 2.3 * side)
      objects.push_back({{x, random.Uniform() * (kDrone.height - side), 1.2 * side, side}, label});
  }
  const std::vector<Tile> tiles = CutTiles(kDrone, {37, 8}, kPatch);
  std::vector<Detection> found;
  for (const Tile& tile : tiles)
    std::ranges::copy(DecodeTile(kShape, PerfectAnswers(kShape, tile, objects), tile, tiles[0].box),
                      std::back_inserter(found));
  found = MergeTiles(found);
  std::erase_if(found, [](const Detection& one) { return one.score < 0; });
  EXPECT_EQ(found.size(), objects.size());
  for (const GroundTruthBox& object : objects)
    EXPECT_EQ(std::ranges::count_if(found,
                                    [&](const Detection& one) {
                                      return one.label == object.label && one.box.IoU(object.box) > 0.99;
                                    }),
              1);
}

}  // namespace
}  // namespace fewsight
