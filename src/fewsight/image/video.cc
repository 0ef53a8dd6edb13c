#include "fewsight/image/video.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

constexpr int kMaxDecoders = 4;     // Threads for one video.
std::atomic<int> open_readers = 0;  // They share the threads.

}  // namespace

bool IsVideo(const Path& path) {
  static constexpr std::string_view kExtensions[] = {".mp4",  ".m4v", ".mov",  ".avi", ".mkv",
                                                     ".webm", ".mpg", ".mpeg", ".mts", ".m2ts",
                                                     ".wmv",  ".asf", ".flv",  ".3gp", ".ogv"};
  return std::ranges::find(kExtensions, Lower(path.extension().string())) != std::end(kExtensions);
}

VideoReader::VideoReader(const Path& path, double rate, int side, double start) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    throw InputError("cannot be opened; check that it is still there, and its permissions");
  }
  // Playlists are not among the formats, because they name other files.
  std::vector<std::string> words = {
      "ffmpeg",
      "-nostdin",
      "-v",
      "error",
      "-threads",
      std::to_string(std::clamp(ThreadCount() / (open_readers + 1), 1, kMaxDecoders)),
      "-filter_threads",
      "1",
      "-protocol_whitelist",
      "file",
      "-format_whitelist",
      "mov,avi,matroska,mpeg,mpegts,mpegvideo,asf,flv,ogg",
      "-i",
      "file:" + path.string(),
      "-map",
      "0:V:0",
      "-vf",
      fmt::format("setpts=PTS-STARTPTS,fps={0}:round=up:eof_action=pass,scale='max(1,iw*sar*min(1,{1}/"
                  "min(iw*sar,ih)))':'max(1,ih*min(1,{1}/min(iw*sar,ih)))'",
                  rate, side),
      "-threads",
      "1",
      "-pix_fmt",
      "rgb24",
      "-c:v",
      "ppm",
      "-f",
      "image2pipe",
      "-"};
  if (start > 0) words.insert(words.begin() + 1, {"-ss", fmt::format("{:.3f}", start)});
  try {
    ffmpeg_.emplace(std::move(words));
  } catch (const Error& error) {
    throw SystemError(
        "{} is a video, which needs ffmpeg, and that could not be started: {}. Install it (apt install "
        "ffmpeg), or move the videos out of INPUT.",
        path.string(), error.what());
  }
  ++open_readers;
}

VideoReader::~VideoReader() { --open_readers; }

std::optional<Image> VideoReader::Next() {
  ImageShape shape{.channels = 3};
  std::vector<std::uint8_t> samples;
  ffmpeg_->Read([&](std::FILE* frames) {
    if (std::fscanf(frames, "P6 %d %d 255%*c", &shape.width, &shape.height) == 2)
      samples.resize(3 * shape.area());
    if (!samples.empty() && std::fread(samples.data(), samples.size(), 1, frames) != 1) samples.clear();
  });
  if (samples.empty()) {
    Finish();
    return std::nullopt;
  }
  any_frame_ = true;
  Image image(shape);
  for (int channel = 0; channel < 3; ++channel) {
    for (Index i = channel; float& value : image.plane(channel))
      value = static_cast<float>(samples[std::exchange(i, i + 3)]) / 255;
  }
  return image;
}

void VideoReader::Finish() {
  const std::pair<bool, std::string> ending = ffmpeg_->Wait();
  // ffmpeg passes over a cut in the file, and reports success.
  const auto says = [&](const char* words) { return ending.second.find(words) != std::string::npos; };
  if (!ending.first || !any_frame_ || says("partial file") || says("ended prematurely")) {
    throw InputError("a cut or damaged video, or one without pictures; copy it again from the original");
  }
}

}  // namespace fewsight
