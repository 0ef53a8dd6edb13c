#include "fewsight/math/rows.h"

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(RowsTest, MomentsSurviveLargeOffsetsAndTinyScales) {
  const float values[] = {1e7F, 1e-25F, 0.1F, 1e7F + 2, 3e-25F, 0.1F};
  const ColumnMoments moments = MeasureColumns({values, 2, 3});
  EXPECT_EQ(moments.mean[0], 1e7F + 1);
  EXPECT_EQ(moments.deviation[0], 1);
  EXPECT_FLOAT_EQ(moments.deviation[1], 1e-25F);
  EXPECT_EQ(moments.deviation[2], 0);
}

TEST(RowsTest, CopiesPointToTheirFirstRow) {
  const UniqueRows unique = FindUniqueRows(Gather(Noise(3, 4, 0), std::vector<Index>{2, 0, 2, 1, 0}));
  EXPECT_EQ(unique.firsts, (std::vector<Index>{0, 1, 3}));
  EXPECT_EQ(unique.position, (std::vector<Index>{0, 1, 0, 2, 1}));
}

TEST(RowsTest, TopTwoAgreesWithSorting) {
  const Matrix scores = Noise(50, 6, 0);
  for (Index i = 0; i < scores.rows(); ++i) {
    const TopTwo top = FindTopTwo(scores.row(i));
    EXPECT_EQ((std::vector<Index>{top.best, top.second}), Largest(scores.row(i), 2));
  }
}

}  // namespace
}  // namespace fewsight
