#include "fewsight/nn/weights_locator.h"

#include <gtest/gtest.h>

#include <fstream>

#include "fewsight/base/os/process.h"

namespace fewsight {
namespace {

TEST(WeightsLocatorTest, AnOverwrittenFileIsNoLongerFoundByItsOldHash) {
  const Path folder = Path(testing::TempDir()) / ("fewsight-weights-" + std::to_string(ProcessId()));
  std::filesystem::create_directories(folder);
  setenv("XDG_CACHE_HOME", folder.c_str(), /*overwrite=*/1);
  std::ofstream(folder / "net.onnx") << "first";
  const std::string hash = WeightsLocator::Remember(folder / "net.onnx");
  EXPECT_EQ(WeightsLocator::Find(hash), folder / "net.onnx");
  std::ofstream(folder / "net.onnx") << "retrained";
  EXPECT_EQ(WeightsLocator::Find(hash), std::nullopt);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace fewsight
