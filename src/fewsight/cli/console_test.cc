#include "fewsight/cli/console.h"

#include <gtest/gtest.h>

namespace fewsight {
namespace {

TEST(ConsoleTest, TimeLeftFollowsTheRateSoFar) {
  EXPECT_EQ(FormatProgress("Work", 25, 100, 60), "Work [#####---------------]  25%  3 min left");
  EXPECT_EQ(FormatProgress("Work", 0, 100, 0), "Work [--------------------]   0%");
  EXPECT_EQ(FormatProgress("Work", 7, 0, 1), "Work: 7");
}

}  // namespace
}  // namespace fewsight
