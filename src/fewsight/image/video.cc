#include "fewsight/image/video.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <vector>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

constexpr int kMaxDecoders = 4;     // Threads for one video.
std::atomic<int> open_readers = 0;  // They share the threads.

// A program that embeds us, as Python does, may have handlers that would cut a read short.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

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
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  int pipe[2];
  complaints_.reset(fdopen(memfd_create("ffmpeg", MFD_CLOEXEC), "r"));
  if (!complaints_ || pipe2(pipe, O_CLOEXEC) != 0)
    throw SystemError("ffmpeg could not be started: too many files are open.");
  fcntl(pipe[0], F_SETPIPE_SZ, 1 << 20);  // Lets it decode ahead.
  frames_.reset(fdopen(pipe[0], "r"));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(complaints_.get()), STDERR_FILENO);
  // In our process group, a Ctrl-C would end it, and the video would seem damaged.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure = posix_spawnp(&process_, "ffmpeg", &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(pipe[1]);
  if (failure != 0) {
    throw SystemError(
        "{} is a video, which needs ffmpeg, and that could not be started: {}. Install it (apt install "
        "ffmpeg), or move the videos out of INPUT.",
        path.string(), std::strerror(failure));
  }
  ++open_readers;
}

VideoReader::~VideoReader() {
  --open_readers;
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

std::optional<Image> VideoReader::Next() {
  const SignalsHeld held;
  ImageShape shape{.channels = 3};
  std::vector<std::uint8_t> samples;
  if (std::fscanf(frames_.get(), "P6 %d %d 255%*c", &shape.width, &shape.height) == 2)
    samples.resize(3 * shape.area());
  if (samples.empty() || std::fread(samples.data(), samples.size(), 1, frames_.get()) != 1) {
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
  int status = 0;
  waitpid(std::exchange(process_, -1), &status, 0);
  std::string complaints(1 << 16, '\0');
  complaints.resize(
      std::max<Index>(0, pread(fileno(complaints_.get()), complaints.data(), complaints.size(), 0)));
  // ffmpeg passes over a cut in the file, and reports success.
  const auto says = [&](const char* words) { return complaints.find(words) != std::string::npos; };
  if (status != 0 || !any_frame_ || says("partial file") || says("ended prematurely")) {
    throw InputError("a cut or damaged video, or one without pictures; copy it again from the original");
  }
}

}  // namespace fewsight
