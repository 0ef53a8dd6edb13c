#include "fewsight/nn/hub.h"

#include <curl/curl.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

Path CachePath(const HubFile& file) {
  const Path home = Variable("HF_HOME").value_or(UserCacheFolder() / "huggingface");
  std::string folder = fmt::format("models--{}", file.repository);
  folder.replace(folder.find('/'), 1, "--");
  return Path(Variable("HF_HUB_CACHE").value_or(home / "hub")) / folder / "snapshots" / file.revision /
         file.name;
}

bool IsWhole(const Path& path, const HubFile& file) {
  return fs::is_regular_file(path) && Sha256OfFile(path) == file.sha256;
}

struct Transfer {
  Progress& progress;
  Index done = 0;

  // Nothing may be thrown through libcurl.
  static int Advance(void* self, curl_off_t /*total*/, curl_off_t now, curl_off_t, curl_off_t) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.progress.ThrowIfCancelled();
      if (now > transfer.done) transfer.progress.Advance(now - std::exchange(transfer.done, now));
      return 0;
    } catch (const Error&) {
      return 1;
    }
  }
};

// Returns what went wrong, or nothing.
std::string Download(const std::string& url, const Path& path, const HubFile& file, Progress& progress) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!out) return fmt::format("{} cannot be written; set HF_HOME to another folder", path.string());
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  char reason[CURL_ERROR_SIZE] = "";
  Transfer transfer{progress};
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https,http");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 30L);
  set(CURLOPT_LOW_SPEED_LIMIT, 100L);  // Bytes a second,
  set(CURLOPT_LOW_SPEED_TIME, 300L);   // for this many seconds: a mirror may have to fetch the file first.
  set(CURLOPT_MAXFILESIZE_LARGE, curl_off_t{file.bytes});
  set(CURLOPT_USERAGENT, "fewsight");
  set(CURLOPT_ERRORBUFFER, reason);
  set(CURLOPT_WRITEDATA, out.get());
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, Transfer::Advance);
  set(CURLOPT_XFERINFODATA, &transfer);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK)
    return reason[0] != 0 ? reason : curl_easy_strerror(code);
  if (std::fflush(out.get()) != 0) return fmt::format("{}: {}", path.string(), std::strerror(errno));
  return IsWhole(path, file) ? "" : "what arrived is not the publisher's file, by its SHA-256";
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
  lock.Lock();
  if (IsWhole(path, file)) return path;  // Another run has just fetched it.

  std::string endpoint = Variable("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  const std::string url =
      fmt::format("{}/{}/resolve/{}/{}", endpoint, file.repository, file.revision, file.name);
  if (file.bytes > 1'000'000)
    progress.Note(fmt::format("Downloading {} once ({} MB).", file.repository, file.bytes / 1'000'000));
  progress.Begin("Downloading", file.bytes);
  const Path partial = Path(path).concat(".partial");
  if (const std::string failure = Download(url, partial, file, progress); !failure.empty()) {
    fs::remove(partial, error);
    progress.ThrowIfCancelled();
    throw SystemError("{} could not be downloaded from {}: {}. {}", file.name, file.repository, failure,
                      remedy);
  }
  fs::rename(partial, path);
  return path;
}

}  // namespace fewsight
