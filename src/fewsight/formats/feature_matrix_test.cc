#include "fewsight/formats/feature_matrix.h"

#include <gmock/gmock.h>

#include "fewsight/base/error.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr float kValues[] = {1.5F, 0, -2, 4};

FeatureMatrix Delimited(std::string_view text) {
  Progress progress;
  return ReadDelimitedMatrix(InputFile("m.csv", text), progress);
}

TEST(FeatureMatrixTest, EveryWayOfSavingGivesTheSameValues) {
  for (const std::string_view text : {
           "1.5,0\n-2,4\n",
           "1.5 0\n-2 4",
           "0,1\n1.5,0\n-2,4\n",
           ",0,1\n7,1.5,0\n8,-2,4\n",
           "Plot 7;;\r\n\r\nID;a;b\r\np;1,5;0\r\n;;\r\nq;-2;4\r\n",
           "a\tlabel\tb\n1.5\t1\t0\n-2\t0\t4e0\n",
           "id,a,Remarks,b\np,1.5,checked,0\nq,-2,,4\nTotal,-0.5,,4\n",
           "sample,a,b\np,1.5,0\nq,-2,+4\n",
       }) {
    EXPECT_TRUE(Near(Delimited(text).values.dense, {kValues, 2, 2}, 0)) << text;
  }
}

TEST(FeatureMatrixTest, SerialNumbersAreIdsAndNoFeature) {
  std::string text = "specimen,mass\n";
  for (int i = 1; i <= 20; ++i) text += fmt::format("{},{}\n", i, i % 3);
  EXPECT_EQ(Delimited(text).ids.at(0), "1");
  EXPECT_EQ(Delimited(text).values.cols(), 1);
}

TEST(FeatureMatrixTest, ABadCellIsNamedByLineAndColumn) {
  EXPECT_THAT([] { Delimited("id,a,b\np,1,2\nq,3,NaN\n"); },
              ThrowsMessage<Error>(HasSubstr("line 3, column 3 (\"b\")")));
  EXPECT_THAT([] { Delimited("1,,3\n4,5,6\n7,8,9\n"); },
              ThrowsMessage<Error>(HasSubstr("line 1, column 2: an empty cell")));
  EXPECT_THAT([] { Delimited("1,NA,3\n4,5,6\n7,8,9\n"); },
              ThrowsMessage<Error>(HasSubstr("line 1, column 2")));
  EXPECT_THAT([] { Delimited("a\tb\n2,020\t1\n718\t2\n"); }, ThrowsMessage<Error>(HasSubstr("\"2,020\"")));
  std::string large = "a,b\n";
  for (int i = 0; i < 300000; ++i) large += "1.25,2.5\n";
  EXPECT_EQ(Delimited(large).values.rows(), 300000);
  EXPECT_THAT([&] { Delimited(large + "1,x\n"); }, ThrowsMessage<Error>(HasSubstr("line 300002")));
}

TEST(FeatureMatrixTest, SparseFormatsGiveTheSameValues) {
  const InputFile market(
      "m.mtx", "%%MatrixMarket matrix coordinate real general\n% note\n2 2 3\n1 1 1.5\n2 1 -2\n2 2 4\n");
  EXPECT_TRUE(Near(ToDense(ReadMatrixMarket(market).values.sparse), {kValues, 2, 2}, 0));
  for (const std::string_view text : {"1 1:1.5\n-1 1:-2 2:4 # note\n", "0 qid:1 0:1.5\r\n0:-2 1:4"}) {
    EXPECT_TRUE(Near(ToDense(ReadLibsvm(InputFile("m.svm", text)).values.sparse), {kValues, 2, 2}, 0))
        << text;
  }
}

TEST(FeatureMatrixTest, AClaimedSizeIsCheckedBeforeAllocating) {
  const InputFile huge("m.mtx", "%%MatrixMarket matrix coordinate real general\n400000000 9000000 0\n");
  EXPECT_THAT([&] { ReadMatrixMarket(huge); }, ThrowsMessage<Error>(HasSubstr("GB of memory")));
}

}  // namespace
}  // namespace fewsight
