#include "fewsight/dataset/captions.h"

#include <gtest/gtest.h>

namespace fewsight {
namespace {

TEST(CaptionsTest, FindsThePeopleThatAReaderWould) {
  const std::vector<std::string> names = {"George W Bush",
                                          "Jos\u00e9 Mar\u00eda Aznar",
                                          "Rice, Condoleezza",
                                          "Venus Williams",
                                          "Serena Williams",
                                          "Conan O'Brien",
                                          "Vincent van Gogh",
                                          "Lech Wa\u0142\u0119sa",
                                          "\u59da\u660e",
                                          "Robert Downey Jr",
                                          "Madonna"};
  const NameFinder finder(names);
  const std::pair<const char*, std::vector<int>> cases[] = {
      {"GEORGE W. BUSH AND JOSE MARIA AZNAR", {0, 1}},
      {"George Bush's dog meets Aznar\u2019s.", {0, 1}},
      {"Then President Bush spoke; Bush left.", {0}},
      {"Seen with Laura Bush in a bush, eating rice.", {}},
      {"condoleezza rice", {2}},
      {"Williams wins, and Serena Williams cheers.", {4}},
      {"O\u2019Brien with a Van Gogh", {5, 6}},
      {"Lech Walesa and Jose\u0301 Mari\u0301a Aznar", {7, 1}},
      {"\u4eca\u5929\u59da\u660e\u5728\u4e0a\u6d77", {8}},
      {"Downey (left) and madonna, in Bushwick", {9, 10}},
      {"", {}},
  };
  for (const auto& [caption, people] : cases) {
    std::vector<std::string> expected;
    for (const int person : people) expected.push_back(names[person]);
    EXPECT_EQ(finder.Find(caption), expected) << caption;
  }
}

}  // namespace
}  // namespace fewsight
