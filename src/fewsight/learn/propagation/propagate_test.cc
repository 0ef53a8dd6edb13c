#include "fewsight/learn/propagation/propagate.h"

#include <numbers>
#include <set>

#include "fewsight/learn/propagation/distil.h"
#include "fewsight/learn/propagation/suggest.h"
#include "fewsight/math/metrics.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

Examples FirstOfEach(const std::vector<int>& classes, int each) {
  Examples examples{.class_count = std::ranges::max(classes) + 1};
  for (Index i = 0; i < std::ssize(classes); ++i) {
    if (std::ranges::count(examples.classes, classes[i]) < each) examples.Add(i, classes[i]);
  }
  return examples;
}

double Accuracy(const Predictions& predictions, const std::vector<int>& truth) {
  Tally tally;
  for (std::size_t i = 0; i < truth.size(); ++i) tally.Add(predictions.classes[i] == truth[i]);
  return tally.share();
}

class PoolTest : public testing::Test {
 protected:
  Propagation Label(const Planted& data, int each) {
    return Propagate(BuildPool(data.rows, 0, progress), FirstOfEach(data.classes, each), progress);
  }
  Progress progress;
};

TEST_F(PoolTest, UnequalBlobsNeedOneLabelEach) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Planted data = PlantBlobs({600, 200, 60, 20}, 40, 1.5F, seed);
    EXPECT_GT(Accuracy(Label(data, 1).predictions, data.classes), 0.99);
  }
}

TEST_F(PoolTest, FollowsRingsThatNoLineSeparates) {
  Planted data{Noise(800, 2, 0)};
  for (Index i = 0; i < 800; ++i) {
    const float angle = static_cast<float>(i) * std::numbers::pi_v<float> / 400;
    data.classes.push_back(i % 2 == 0 ? 0 : 1);
    const float radius = i % 2 == 0 ? 15 : 35;
    data.rows(i, 0) += radius * std::cos(angle);
    data.rows(i, 1) += radius * std::sin(angle);
  }
  EXPECT_GT(Accuracy(Label(data, 1).predictions, data.classes), 0.97);
}

TEST_F(PoolTest, UnitsAndUselessColumnsDoNotMatter) {
  Planted data = PlantBlobs({100, 100, 100}, 12, 3, 1);
  for (Index i = 0; i < 300; ++i) {
    data.rows(i, 0) = 1e6F * Random(i).Normal();
    data.rows(i, 1) = 7;
    data.rows(i, 2) = data.rows(i, 3) *= 1e-20F;
  }
  EXPECT_GT(Accuracy(Label(data, 1).predictions, data.classes), 0.98);
}

TEST_F(PoolTest, CopiesChangeNothing) {
  Planted data = PlantBlobs({80, 80, 80}, 20, 0.5F, 2);
  Predictions before = Label(data, 2).predictions;
  std::vector<Index> rows;
  for (Index i = 0; i < 640; ++i) rows.push_back(i < 240 ? i : 100 + i % 10);
  data.rows = Gather(data.rows, rows);
  Predictions after = Label(data, 2).predictions;
  after.confidence.resize(240);
  EXPECT_EQ(after.confidence, before.confidence);
}

TEST_F(PoolTest, AnUnlabelledClassIsTheMostNovel) {
  Planted data = PlantBlobs({150, 150, 40}, 30, 1.5F, 3);
  data.classes.resize(300);
  for (const Index row : Largest(Label(data, 2).novelty, 20)) EXPECT_GE(row, 300);
}

TEST_F(PoolTest, NoiseGetsNoConfidence) {
  const Planted data = PlantBlobs({300, 300, 300}, 50, 0, 4);
  const std::vector<float> confidence = Label(data, 8).predictions.confidence;
  EXPECT_LT(std::ranges::count_if(confidence, [](float c) { return c >= 0.9F && c < 1; }), 20);
}

TEST_F(PoolTest, TheSmallestPoolsGiveFiniteAnswers) {
  for (const Index each : {1, 2, 3}) {
    for (const Index cols : {1, 2, 300}) {
      const Planted data = PlantBlobs({each, each}, cols, 30, 5);
      const Pool pool = BuildPool(data.rows, 0, progress);
      const Examples examples = FirstOfEach(data.classes, 1);
      const Predictions predictions = Propagate(pool, examples, progress).predictions;
      const Predictions applied = Distil(pool, predictions, examples, progress).Predict(data.rows, progress);
      EXPECT_EQ(applied.classes, data.classes) << each << " x " << cols;
      for (const float c : predictions.confidence) EXPECT_TRUE(c >= 0 && c <= 1);
      for (const float c : applied.confidence) EXPECT_TRUE(c >= 0 && c <= 1);
    }
  }
}

TEST_F(PoolTest, TheDistilledModelKnowsNewRowsOfEvenTheSmallestClass) {
  const Planted data = PlantBlobs({900, 300, 30}, 40, 1.2F, 6);
  Planted seen;
  std::vector<Index> even;
  for (Index i = 0; i < data.rows.rows(); i += 2) seen.classes.push_back(data.classes[even.emplace_back(i)]);
  const Pool pool = BuildPool(Gather(data.rows, even), 0, progress);
  const Examples examples = FirstOfEach(seen.classes, 2);
  const Classifier model = Distil(pool, Propagate(pool, examples, progress).predictions, examples, progress);
  EXPECT_GT(Accuracy(model.Predict(data.rows, progress), data.classes), 0.995);
}

TEST_F(PoolTest, SuggestionsCoverEveryBlobAndThenTheUnlabelledOnes) {
  const Planted data = PlantBlobs({300, 200, 100, 100, 60, 40}, 30, 2, 7);
  const Pool pool = BuildPool(data.rows, 0, progress);
  const auto classes_of = [&](const std::vector<Index>& rows) {
    std::set<int> classes;
    for (const Index row : rows) classes.insert(data.classes[row]);
    return classes;
  };
  EXPECT_EQ(classes_of(Suggest(pool, {}, 6, progress)).size(), 6U);
  EXPECT_EQ(classes_of(Suggest(pool, FirstOfEach({data.classes.begin(), data.classes.begin() + 700}, 2), 2,
                               progress)),
            (std::set{4, 5}));
}

TEST_F(PoolTest, SuggestionsAreDifferentUnlabelledRowsHoweverManyAreAsked) {
  const Planted data = PlantBlobs({10, 10}, 5, 2, 8);
  const std::vector<Index> rows =
      Suggest(BuildPool(data.rows, 0, progress), FirstOfEach(data.classes, 1), 50, progress);
  std::set<Index> all(rows.begin(), rows.end());
  all.insert({0, 10});
  EXPECT_EQ(rows.size(), 18U);
  EXPECT_EQ(all.size(), 20U);
}

}  // namespace
}  // namespace fewsight
