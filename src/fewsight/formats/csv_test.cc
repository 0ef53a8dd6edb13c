#include "fewsight/formats/csv.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

TEST(CsvTest, AnyCellComesBackAndNoneIsAFormula) {
  EXPECT_TRUE(rc::check([] {
    const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a1 ,;\"'=+-@\n\t")));
    const std::string cell(Trim(*text));
    std::string csv;
    AppendCsvRow(csv, {cell, "end"});
    RC_ASSERT(FirstRecords({.text = csv}).at(0).cells == (std::vector<std::string>{cell, "end"}));
    const char first = csv[csv[0] == '"' ? 1 : 0];
    RC_ASSERT(std::string_view("=+-@").find(first) == std::string_view::npos ||
              ParseNumber(cell).has_value());
  }));
}

TEST(CsvTest, CountsLinesOfEveryKindAndInsideQuotes) {
  const std::vector<Record> records = FirstRecords({.text = "a\r\n\r\n\"b\nc\",d\r,,\ne"});
  ASSERT_EQ(records.size(), 3U);
  EXPECT_EQ(records[1].line, 3);
  EXPECT_EQ(records[2].line, 6);
}

TEST(CsvTest, AnOpenQuoteIsAnErrorWithItsLine) {
  EXPECT_THAT(
      [] {
        ForEachRecord({.name = "t.csv", .text = "a,b\nc,\"d\ne,f\n"}, [](Index, CsvCells) { return true; });
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("t.csv, line 2")));
}

}  // namespace
}  // namespace fewsight
