// Frames of a video, from an ffmpeg process that runs without a shell and may open only that file.
#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "fewsight/base/image.h"
#include "fewsight/base/os/process.h"
#include "fewsight/formats/file.h"

namespace fewsight {

// By its extension.
bool IsVideo(const Path& path);

class VideoReader {
 public:
  // Frame i is the upright picture shown at start + i / rate seconds. Its shorter side is at most `side`.
  // Throws a system error if there is no ffmpeg.
  VideoReader(const Path& path, double rate, int side, double start = 0);
  VideoReader(const VideoReader&) = delete;
  VideoReader& operator=(const VideoReader&) = delete;
  ~VideoReader();

  // Nothing at the end. If the video is damaged, an input error with a reason for skipped.csv instead.
  std::optional<Image> Next();

 private:
  void Finish();

  std::optional<Subprocess> ffmpeg_;
  bool any_frame_ = false;
};

}  // namespace fewsight
