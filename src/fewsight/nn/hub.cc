#include "fewsight/nn/hub.h"

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/digest.h"
#include "fewsight/nn/download.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr Index kMegabyte = 1'000'000;
constexpr double kLockPollSeconds = 0.1;

// A leading ~, $NAME and ${NAME}, as huggingface_hub expands them: a Dockerfile or a .env file does not.
Path Expand(std::string path) {
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, "${HOME}");
  constexpr const char* kNameLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  for (std::size_t at = 0; (at = path.find('$', at)) != std::string::npos;) {
    const std::size_t braces = path[at + 1] == '{' ? 1 : 0;
    const std::size_t begin = at + 1 + braces;
    const std::size_t end = std::min(path.find_first_not_of(kNameLetters, begin), path.size());
    const std::optional<std::string> value = Variable(path.substr(begin, end - begin).c_str());
    const bool known = value && (braces == 0 || path[end] == '}');
    if (known) path.replace(at, end + braces - at, *value);
    at += known ? value->size() : 1;
  }
  return path;
}

Path CachePath(const HubFile& file) {
  const Path home = Variable("HF_HOME").value_or(UserCacheFolder() / "huggingface");
  const Path cache =
      Expand(Variable("HF_HUB_CACHE").value_or(Variable("HUGGINGFACE_HUB_CACHE").value_or(home / "hub")));
  std::string folder = fmt::format("models--{}", file.repository);
  folder.replace(folder.find('/'), 1, "--");
  return cache / folder / "snapshots" / file.revision / file.name;
}

bool IsWhole(const Path& path, const HubFile& file) {
  return fs::is_regular_file(path) && Sha256OfFile(path) == file.sha256;
}

std::string Token() {
  std::string token(Trim(Variable("HF_TOKEN").value_or("")));
  if (std::ranges::any_of(token, [](unsigned char c) { return c <= ' ' || c > '~'; }))
    throw InputError("HF_TOKEN holds a space or another character that no token has. Copy it again.");
  return token;
}

DownloadRequest RequestFor(const HubFile& file) {
  std::string endpoint = Variable("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return {.url = fmt::format("{}/{}/resolve/{}/{}", endpoint, file.repository, file.revision, file.name),
          .token = Token(),
          .sha256 = std::string(file.sha256),
          .bytes = file.bytes};
}

}  // namespace

Path FetchFromHub(const HubFile& file, std::string_view remedy, Progress& progress) {
  Path path = CachePath(file);
  if (IsWhole(path, file)) return path;
  const std::string offline = Lower(Variable("HF_HUB_OFFLINE").value_or(""));
  if (offline == "1" || offline == "true" || offline == "yes" || offline == "on") {
    throw InputError("{} is missing or damaged, and HF_HUB_OFFLINE forbids downloading it. {}", path.string(),
                     remedy);
  }
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) {
    throw SystemError("{} cannot be made: {}. Set HF_HOME to another folder. {}", path.parent_path().string(),
                      error.message(), remedy);
  }
  const Descriptor lock(path.parent_path());
  if (!lock.TryLock())
    progress.Note(fmt::format("Waiting for another run that is downloading {}.", file.repository));
  while (!lock.TryLock()) Pause(kLockPollSeconds, progress);
  if (IsWhole(path, file)) return path;  // Another run has just fetched it.

  const Path partial = Path(path).concat(".partial");
  if (file.bytes > kMegabyte) {
    progress.Note(fmt::format("Downloading {} once ({} MB){}.", file.repository, file.bytes / kMegabyte,
                              fs::exists(partial) ? ", from where an earlier run stopped" : ""));
  }
  if (const std::optional<DownloadFailure> failure = Download(RequestFor(file), partial, progress)) {
    const bool forbidden = failure->status == 401 || failure->status == 403;
    throw SystemError("{} could not be downloaded from {}: {}. {}{}", file.name, file.repository,
                      failure->reason, forbidden ? "Check HF_TOKEN. " : "", remedy);
  }
  fs::rename(partial, path);
  return path;
}

}  // namespace fewsight
