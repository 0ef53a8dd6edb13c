#include "predictors.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// Photo i has 20 of the 40 words of category i % 4, and 40 of 3,000 others.
SparseMatrix Photos(int count, std::uint64_t seed) {
  Random random(seed);
  std::vector<SparseEntry> entries;
  for (int i = 0; i < count; ++i) {
    for (int w = 0; w < 40; ++w) entries.push_back({i, static_cast<int>(random.Below(3000)), 1});
    for (const Index w : random.Sample(40, 20))
      entries.push_back({i, 3000 + 40 * (i % 4) + static_cast<int>(w), 1});
  }
  return FromEntries(count, 4000, entries);
}

TEST(PredictorsTest, AllFourMatchPlantedCategories) {
  std::vector<int> categories;
  for (int i = 0; i < 80; ++i) categories.push_back(i % 4);
  Progress progress;
  for (int p = 0; p < 4; ++p) {
    const std::vector<Index> matches = MatchPhotos(
        CategoryPredictor(p), {Photos(80, 1), categories, Photos(8, 2), Photos(40, 3), 4, 40}, progress);
    for (Index i = 0; i < 40; ++i) EXPECT_EQ(matches[i] % 4, i % 4) << p;
  }
}

}  // namespace
}  // namespace fewsight
