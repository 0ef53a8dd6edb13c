#include "fewsight/learn/topics/topics.h"

#include "fewsight/learn/topics/top_spin.h"
#include "fewsight/math/metrics.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// Each document has 20 words of each of its topics, which have 40 words each, and 40 of 3,000 others.
SparseMatrix Documents(const std::vector<std::vector<int>>& topics, std::uint64_t seed) {
  Random random(seed);
  std::vector<SparseEntry> entries;
  for (int i = 0; i < std::ssize(topics); ++i) {
    for (int w = 0; w < 40; ++w) entries.push_back({i, static_cast<int>(random.Below(3000)), 1});
    for (const int topic : topics[i]) {
      for (const Index w : random.Sample(40, 20))
        entries.push_back({i, 3000 + 40 * topic + static_cast<int>(w), 1});
    }
  }
  return FromEntries(std::ssize(topics), 60'000, entries);
}

std::vector<std::vector<int>> InTurn(int documents, int topics) {
  std::vector<std::vector<int>> each;
  for (int i = 0; i < documents; ++i) each.push_back({i % topics});
  return each;
}

double F1(const TopicAnswers& answers, const std::vector<std::vector<int>>& truth) {
  std::vector<int> found;
  std::vector<int> wanted;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    found.push_back(answers.topics[i].empty() ? -1 : answers.topics[i][0].topic);
    wanted.push_back(truth[i].empty() ? -1 : truth[i][0]);
  }
  return CompareGroupings(found, wanted).f1;
}

TEST(TopicsTest, FindsTopicsTheirWordsSecondTopicsAndStrays) {
  std::vector<std::vector<int>> truth = InTurn(180, 6);
  truth.insert(truth.end(), 30, {});
  Progress progress;
  const Topics topics = FindTopics({.words = {Documents(truth, 1)}}, {.words = 40}, progress);
  ASSERT_EQ(topics.model.topics(), 6);
  EXPECT_GT(F1(topics.answers, truth), 0.98);
  const std::span words =
      topics.model.parts[0].components.sparse.ColumnsOf(topics.answers.topics[0][0].topic);
  EXPECT_EQ(std::vector({words.front(), words.back()}), std::vector({3000, 3039}));

  const TopicAnswers placed =
      topics.model.Place(topics.model.Prepare({.words = {Documents({{2}, {0, 1}, {}, {9}}, 2)}}), progress);
  EXPECT_EQ(placed.topics[0].at(0).topic, topics.answers.topics[2][0].topic);
  std::vector<std::size_t> counts;
  for (const auto& shown : placed.topics) counts.push_back(shown.size());
  EXPECT_EQ(counts, (std::vector<std::size_t>{1, 2, 0, 0}));
}

TEST(TopicsTest, ManySmallTopicsStayApartWithoutComparingAllPairs) {
  const std::vector<std::vector<int>> truth = InTurn(5000, 1000);
  Progress progress;
  EXPECT_GT(F1(FindTopics({.words = {Documents(truth, 1)}}, {}, progress).answers, truth), 0.98);
}

TEST(TopicsTest, ManyShortDocumentsKeepTheirFewTopicsAndNoiseGetsNone) {
  const std::vector<std::vector<int>> truth = InTurn(9000, 3);
  const auto find = [&](int topical_words) {
    Random random(1);
    std::vector<SparseEntry> entries;
    for (int i = 0; i < std::ssize(truth); ++i) {
      for (int w = 0; w < 20; ++w) {
        const Index word =
            w < topical_words ? 150 * Index{truth[i][0]} + random.Below(150) : random.Below(50'000);
        entries.push_back({i, static_cast<int>(word), 1});
      }
    }
    Progress progress;
    return FindTopics({.words = {FromEntries(std::ssize(truth), 50'000, entries)}}, {}, progress);
  };
  const Topics topics = find(12);
  EXPECT_EQ(topics.model.topics(), 3);
  EXPECT_GT(F1(topics.answers, truth), 0.95);
  EXPECT_EQ(find(0).model.topics(), 0);
}

TEST(TopicsTest, BlobsAreTopicsAndNoiseIsNot) {
  Progress progress;
  for (const std::uint64_t seed : {1, 2, 3}) {
    EXPECT_EQ(FindTopics({PlantBlobs({200, 100, 40}, 24, 2, seed).rows}, {}, progress).model.topics(), 3);
    EXPECT_EQ(FindTopics({Noise(300, 40, seed)}, {}, progress).model.topics(), 0);
    EXPECT_EQ(FindTopics({Noise(300, 40, seed)}, {.topics = 4}, progress).model.topics(), 4);
  }
}

TEST(TopicsTest, TwoMeansCutsAtTheGapThatLeavesTheLeastError) {
  EXPECT_EQ(SplitInTwo({9, 0, 1, 2, 7, 1}).threshold, 4.5);
  EXPECT_EQ(SplitInTwo({9, 0, 1, 2, 7, 1}).high, 8);
  EXPECT_EQ(SplitInTwo({3, 3}).threshold, 3);
}

}  // namespace
}  // namespace fewsight
