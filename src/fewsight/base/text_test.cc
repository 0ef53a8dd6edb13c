#include "fewsight/base/text.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace fewsight {
namespace {

TEST(TextTest, NaturalOrderIsATotalOrder) {
  EXPECT_TRUE(NaturalLess("img2.jpg", "img10.jpg"));
  EXPECT_TRUE(rc::check([] {
    const auto word =
        rc::gen::resize(4, rc::gen::container<std::string>(rc::gen::elementOf(std::string("019a."))));
    const auto words = *rc::gen::container<std::vector<std::string>>(12, word);
    for (const std::string& a : words) {
      for (const std::string& b : words) {
        RC_ASSERT(int(NaturalLess(a, b)) + int(NaturalLess(b, a)) + int(a == b) == 1);
        for (const std::string& c : words)
          RC_ASSERT(!NaturalLess(a, b) || !NaturalLess(b, c) || NaturalLess(a, c));
      }
    }
  }));
}

TEST(TextTest, FoldsCaseAndAccentForms) { EXPECT_EQ(Fold("O\u0308FFENTLICH"), Fold("\u00f6ffentlich")); }

TEST(TextTest, EscapesOnlyStrayBytes) { EXPECT_EQ(EscapeBytes("caf\xe9 caf\u00e9"), "caf%E9 caf\u00e9"); }

}  // namespace
}  // namespace fewsight
