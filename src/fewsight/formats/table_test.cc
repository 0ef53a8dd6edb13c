#include "fewsight/formats/table.h"

#include <gmock/gmock.h>

#include "fewsight/base/error.h"

namespace fewsight {
namespace {

std::string Pairs(std::string_view text) {
  const Table table = ReadTable(InputFile("t.csv", text), {kIdColumn, kLabelColumn});
  std::string pairs;
  for (const Record& row : table.rows)
    pairs += fmt::format("{}={};", row[*table.Find(kIdColumn)], row[*table.Find(kLabelColumn)]);
  return pairs;
}

TEST(TableTest, EveryWayOfSavingGivesTheSameRows) {
  for (const std::string_view text : {
           "id,label\na,x\nb,NA\n",
           "\ufeffSurvey, 2026;\r\n\r\nFile Name;CLASS\r\n a ;x\r\n;\r\nb;\"NA\"",
           "sep=\t\ncategory\tnote\tpath\nx\t1,2\ta\nNA\t\tb\n",
           ",id,label,,\r0,a,x,,\r,id,label\r1,b\u00a0,NA\r",
       }) {
    EXPECT_EQ(Pairs(text), "a=x;b=NA;") << text;
  }
}

TEST(TableTest, WhatIsUnclearIsRefusedWithItsCause) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"", "is empty"},
      {"a,x\nb,y\n", "no header row names the columns id,label"},
      {"id,label\na,red, fox\n", "line 2: has 3 cells"},
      {"id,label,Label\na,x,y\n", "two columns"},
      {"id,label\na,caf\xe9\n", "line 2: the encoding is not UTF-8"},
      {"PK\3\4", "workbook"},
  };
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { Pairs(fault.first); }, testing::ThrowsMessage<Error>(testing::HasSubstr(fault.second)));
  }
}

}  // namespace
}  // namespace fewsight
