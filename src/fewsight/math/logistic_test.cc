#include "fewsight/math/logistic.h"

#include "fewsight/math/metrics.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(LogisticTest, RecoversAPlantedCurve) {
  const Logistic truth{.slope = 300, .offset = -1};
  std::vector<float> scores;
  std::vector<float> targets;
  for (int i = 0; i < 5000; ++i) targets.push_back(truth(scores.emplace_back(static_cast<float>(i) * 4e-6F)));
  const Logistic fit = FitLogistic(scores, targets);
  EXPECT_NEAR(fit.slope, 300, 3);
  EXPECT_NEAR(fit.offset, -1, 0.02);
}

TEST(LogisticTest, ConfidenceNeverFallsWithTheScore) {
  const Logistic fit = FitLogistic(std::vector<float>{0, 1, 2, 3}, std::vector<float>{1, 1, 0, 0});
  EXPECT_EQ(fit.slope, 0);
  EXPECT_NEAR(fit(2), 0.5, 1e-3);
}

TEST(TallyTest, IntervalIsWilsons) {
  const auto [low, high] = Tally{81, 263}.Interval();  // Newcombe (1998), example 1.
  EXPECT_NEAR(low, 0.2553, 1e-4);
  EXPECT_NEAR(high, 0.3662, 1e-4);
}

}  // namespace
}  // namespace fewsight
