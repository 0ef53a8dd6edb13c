#include "fewsight/math/communities.h"

#include "fewsight/math/metrics.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// Modularity would join neighbours in so long a ring.
TEST(CommunitiesTest, FindsEachCliqueOfARing) {
  std::vector<SparseEntry> entries;
  std::vector<int> truth;
  for (int i = 0; i < 200; ++i) {
    truth.push_back(i / 5);
    for (int j = i / 5 * 5; j < i; ++j) entries.insert(entries.end(), {{i, j, 1}, {j, i, 1}});
    if (i % 5 == 4) entries.insert(entries.end(), {{i, (i + 1) % 200, 1}, {(i + 1) % 200, i, 1}});
  }
  Random random(0);
  EXPECT_EQ(FindCommunities(FromEntries(200, 200, entries), random), truth);
  EXPECT_EQ(FindCommunities(FromEntries(3, 3, {}), random), (std::vector{0, 1, 2}));
}

// The figures are scikit-learn's.
TEST(CommunitiesTest, GroupingsAreComparedAsOtherToolsDo) {
  const Agreement agreement = CompareGroupings(std::vector{0, 0, 1, 1, 2, 2}, std::vector{0, 0, 0, 1, 1, 1});
  EXPECT_NEAR(agreement.f1, 4.0 / 9, 1e-9);
  EXPECT_NEAR(agreement.adjusted_rand, 0.242424, 1e-6);
  EXPECT_NEAR(agreement.mutual_information, 0.515804, 1e-6);
  EXPECT_EQ(CompareGroupings(std::vector{-1, -1}, std::vector{0, 0}).f1, 0);
}

}  // namespace
}  // namespace fewsight
