#include "fewsight/detect/dense/loss.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

constexpr HeadShape kShape{.classes = 2};
constexpr Index kRows = 9;
constexpr Index kCols = 12;

// Nested objects of both classes, one that leaves the grid, and one that is smaller than a cell.
const std::vector<GroundTruthBox> kObjects = {
    {{1.2, 0.7, 7, 6.5}, 0}, {{3.1, 2.2, 3.4, 3}, 1}, {{9.5, 5.5, 6, 4}, 1}, {{1.1, 7.2, 0.6, 0.5}, 0}};

Box Around(const std::array<double, 4>& distances) {
  return {-distances[0], -distances[1], distances[0] + distances[2], distances[1] + distances[3]};
}

Box TrueBox(const Positive& one) {
  return Around({one.distances[0], one.distances[1], one.distances[2], one.distances[3]});
}

Box GuessedBox(const Matrix& output, const Positive& one) {
  std::array<double, 4> distances{};
  for (int side = 0; side < 4; ++side)
    distances[side] = std::exp(double{output(one.cell, kShape.sides() + side)} +
                               output(one.cell, kShape.sides(one.label) + side));
  return Around(distances);
}

double GeneralisedIoU(const Box& a, const Box& b) {
  const double hull = (std::max(a.x + a.width, b.x + b.width) - std::min(a.x, b.x)) *
                      (std::max(a.y + a.height, b.y + b.height) - std::min(a.y, b.y));
  return a.IoU(b) - (hull - a.area() - b.area() + a.Intersection(b).area()) / hull;
}

// `wanted` has each probability's target, which the gradient takes as given.
double Loss(const Matrix& output, const Targets& targets, const Matrix& wanted, LossScales scales) {
  double loss = 0;
  for (const Positive& one : targets.positives)
    loss += scales.boxes * one.share * (1 - GeneralisedIoU(GuessedBox(output, one), TrueBox(one)));
  for (Index cell = 0; cell < output.rows(); ++cell) {
    for (Index label = 0; label < kShape.classes; ++label) {
      const double p = 1 / (1 + std::exp(-double{output(cell, label)}));
      const double t = wanted(cell, label);
      const double integral = t * t * std::log(p) - (1 - t) * (1 - t) * std::log(1 - p) - p;  // Of (p - t)^2.
      loss += scales.classes * targets.weights(cell, label) * (p > t ? integral : -integral);
    }
  }
  return loss;
}

TEST(LossTest, TheGradientIsTheFiniteDifference) {
  const Targets targets = MakeTargets(kObjects, kRows, kCols, kShape.classes);
  Matrix output = Noise(kRows * kCols, kShape.outputs(), 1);
  Matrix wanted(output.rows(), kShape.classes);
  for (const Positive& one : targets.positives)
    wanted(one.cell, one.label) = one.bell * static_cast<float>(GuessedBox(output, one).IoU(TrueBox(one)));
  const LossScales scales{.classes = 2, .boxes = 30};
  const Matrix gradient = LossGradient(kShape, output, targets, scales);
  const double before = Loss(output, targets, wanted, scales);
  for (std::size_t i = 0; i < output.values().size(); ++i) {
    float& value = output.data()[i];
    const float old = std::exchange(value, value + 1e-6F);
    const double slope = (Loss(output, targets, wanted, scales) - before) / (double{value} - old);
    value = old;
    ASSERT_NEAR(gradient.data()[i], slope, 1e-4) << i;
  }
}

TEST(LossTest, EachObjectsCentralCellPointsAtIt) {
  const Targets targets = MakeTargets(kObjects, kRows, kCols, kShape.classes);
  for (const Index object : {0, 1, 3}) {
    const Box& box = kObjects[object].box;
    const auto x = static_cast<Index>(box.x + box.width / 2);
    const auto y = static_cast<Index>(box.y + box.height / 2);
    const auto found = std::ranges::find(targets.positives, std::pair(y * kCols + x, kObjects[object].label),
                                         [](const Positive& one) { return std::pair(one.cell, one.label); });
    ASSERT_NE(found, targets.positives.end());
    EXPECT_FLOAT_EQ(found->bell, 1);
    EXPECT_NEAR(
        TrueBox(*found).IoU({box.x - double(x) - 0.5, box.y - double(y) - 0.5, box.width, box.height}), 1,
        1e-5);
  }
}

TEST(LossTest, ACrowdIsNoBackgroundForItsOwnClass) {
  const Targets targets =
      MakeTargets(std::vector<GroundTruthBox>{{.box = {2, 2, 3, 3}, .label = 1, .crowd = true}}, kRows, kCols,
                  kShape.classes);
  EXPECT_TRUE(targets.positives.empty());
  EXPECT_EQ(std::ranges::count(targets.weights.values(), 0), 9);
  EXPECT_EQ(targets.weights(3 * kCols + 3, 1), 0);
}

}  // namespace
}  // namespace fewsight
