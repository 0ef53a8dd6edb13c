// Scratch folders and small collections for the unit tests of the upper layers.
#pragma once

#include <fstream>

#include "fewsight/base/os/process.h"
#include "fewsight/math/testing.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

// Each test has a folder of its own, and a cache in it.
class ScratchTest : public testing::Test {
 protected:
  ScratchTest() {
    std::filesystem::create_directories(folder_);
    setenv("XDG_CACHE_HOME", (folder_ / "cache").c_str(), /*overwrite=*/1);
  }
  ~ScratchTest() override { std::filesystem::remove_all(folder_); }

  Path Write(const Path& name, std::string_view bytes) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  // level0.png, upright0.png, level1.png and so on: stripes of either direction.
  Path WriteAlbum(int each = 4) const {
    for (int i = 0; i < 2 * each; ++i) {
      Image image({48, 48, 1});
      Random random(i);
      for (int p = 0; p < 48 * 48; ++p)
        image.pixels[p] = static_cast<float>(0.5 + 0.3 * std::sin((i % 2 == 0 ? p / 48 : p % 48) + i) +
                                             0.1 * random.Uniform());
      Write(fmt::format("album/{}{}.png", i % 2 == 0 ? "level" : "upright", i / 2),
            EncodeImage(image, ImageFormat::kPng));
    }
    return folder_ / "album";
  }

  static TableSource TwoLabels() {
    return TableSource::InMemory("labels.csv", "id,label\nlevel0.png,level\nupright0.png,upright\n");
  }

  const Path folder_ = Path(testing::TempDir()) / fmt::format("fewsight-{}", ProcessId());
  Progress progress_;
};

}  // namespace fewsight
