#include "fewsight/base/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/progress.h"

namespace fewsight {
namespace {

TEST(ParallelTest, BlocksAreTheSameOnAnyNumberOfThreads) {
  for (const int threads : {1, 2, 7}) {
    WithThreads(threads, [] {
      const auto ends = ParallelMap(10, 4, [](Index begin, Index end) { return 100 * begin + end; });
      EXPECT_EQ(ends, (std::vector<Index>{4, 408, 810}));
    });
  }
}

TEST(ParallelTest, NestedLoopsVisitEverythingOnce) {
  std::vector<int> visits(30 * 50);
  ParallelEach(30, [&](Index i) { ParallelEach(50, [&](Index j) { ++visits[i * 50 + j]; }); });
  EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
}

TEST(ParallelTest, CancellingStopsALoopWithAnInterruption) {
  Index reached = 0;
  Progress progress({.advanced = [&](auto, Index done, Index) { reached = done; }});
  progress.Begin("counting", 100000);
  try {
    ParallelEach(100000, [&](Index) {
      progress.Advance();
      progress.Cancel();
    });
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::kInterrupted);
  }
  EXPECT_LT(reached, 1000);
}

}  // namespace
}  // namespace fewsight
