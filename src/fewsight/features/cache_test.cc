#include "fewsight/features/cache.h"

#include <gtest/gtest.h>

#include "fewsight/base/os/process.h"

namespace fewsight {
namespace {

TEST(CacheTest, TheOldestEntriesGoWhenItIsFull) {
  const Path folder = Path(testing::TempDir()) / ("fewsight-cache-" + std::to_string(ProcessId()));
  Progress progress;
  {
    Cache cache({.folder = folder, .max_bytes = 1'000'000}, progress);
    for (int i = 0; i < 300; ++i) cache.Put(std::to_string(i), std::string(10'000, static_cast<char>(i)));
    cache.Flush();
    EXPECT_LE(cache.Summarise().bytes, 1'000'000);
    EXPECT_EQ(cache.Get("0"), std::nullopt);
    EXPECT_EQ(cache.Get("299"), std::string(10'000, static_cast<char>(299)));
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace fewsight
