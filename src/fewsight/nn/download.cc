#include "fewsight/nn/download.h"

#include <curl/curl.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <memory>
#include <thread>

#include "fewsight/base/error.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr double kWaitSeconds[] = {1, 2, 4, 8, 8};  // After each attempt in a row that got no further.
constexpr double kLongestRetryAfterSeconds = 300;   // The hub's limits are for five minutes.
constexpr long kConnectSeconds = 30;
constexpr long kStallBytesPerSecond = 100;
constexpr long kStallSeconds = 300;  // A mirror may have to fetch the file first.
constexpr long kMaxRedirects = 10;

constexpr long kPartialContent = 206;
constexpr long kRequestTimeout = 408;
constexpr long kRangeNotSatisfiable = 416;
constexpr long kTooManyRequests = 429;
constexpr long kServerError = 500;

Index SizeOf(const Path& path) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  return missing ? 0 : static_cast<Index>(size);
}

struct Outcome {
  enum class Kind {
    kArrived,      // As many bytes as there should be.
    kWrongBytes,   // They cannot be the file.
    kTransient,    // The server is busy, or the transfer was cut.
    kUnreachable,  // Nobody answered.
    kFinal,
  };
  Kind kind = Kind::kArrived;
  DownloadFailure failure;
  double retry_after_seconds = 0;
};
using enum Outcome::Kind;

// One request for the rest of the file.
class Transfer {
 public:
  Transfer(const DownloadRequest& request, const Path& path, Progress& progress)
      : request_(request), path_(path), progress_(progress), size_(SizeOf(path)) {}

  Outcome Run() {
    if (size_ >= request_.bytes) return {};
    if (!curl_) throw std::bad_alloc();
    progress_.Begin("Downloading", request_.bytes - size_);
    char reason[CURL_ERROR_SIZE] = "";
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); };
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "https,http");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, kStallBytesPerSecond);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_USERAGENT, "fewsight");
    set(CURLOPT_ERRORBUFFER, reason);
    set(CURLOPT_WRITEFUNCTION, Write);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, IsCancelled);
    set(CURLOPT_XFERINFODATA, &progress_);
    if (size_ > 0) set(CURLOPT_RANGE, fmt::format("{}-", size_).c_str());
    if (!request_.token.empty()) {  // libcurl drops it on a redirect to another host, port or scheme.
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, request_.token.c_str());
    }
    const CURLcode code = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (out_ && std::fflush(out_.get()) != 0) throw Unwritable();
    progress_.ThrowIfCancelled();
    return Judge(code, reason[0] != 0 ? reason : curl_easy_strerror(code));
  }

 private:
  template <class Value>
  Value Info(CURLINFO what) const {
    Value value = 0;
    curl_easy_getinfo(curl_.get(), what, &value);
    return value;
  }

  Error Unwritable() const {
    return SystemError("{}: cannot be written: {}. Make room, or set HF_HOME to another folder.",
                       path_.string(), std::strerror(errno));
  }

  Outcome Judge(CURLcode code, std::string reason) const {
    const auto status = Info<long>(CURLINFO_RESPONSE_CODE);
    if (size_ > request_.bytes || status == kRangeNotSatisfiable) return {kWrongBytes};
    if (size_ == request_.bytes) return {};
    switch (code) {
      case CURLE_OK: {  // Only a stated length tells a short file from a cut one.
        const bool whole =
            status != kPartialContent && Info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T) >= 0;
        return {whole || IsWebPage() ? kWrongBytes : kTransient, {"the transfer ended early"}};
      }
      case CURLE_HTTP_RETURNED_ERROR: {
        const bool busy = status == kRequestTimeout || status == kTooManyRequests || status >= kServerError;
        return {busy ? kTransient : kFinal,
                {fmt::format("the server answered with status {}", status), static_cast<int>(status)},
                static_cast<double>(Info<curl_off_t>(CURLINFO_RETRY_AFTER))};
      }
      case CURLE_COULDNT_RESOLVE_PROXY:
      case CURLE_COULDNT_RESOLVE_HOST:
      case CURLE_COULDNT_CONNECT:
        return {kUnreachable, {std::move(reason)}};
      case CURLE_OPERATION_TIMEDOUT:
        return {Info<long>(CURLINFO_REQUEST_SIZE) > 0 ? kTransient : kUnreachable, {std::move(reason)}};
      case CURLE_PARTIAL_FILE:
      case CURLE_GOT_NOTHING:
      case CURLE_SEND_ERROR:
      case CURLE_RECV_ERROR:
      case CURLE_SSL_CONNECT_ERROR:
      case CURLE_HTTP2:
      case CURLE_HTTP2_STREAM:
        return {kTransient, {std::move(reason)}};
      default:
        return {kFinal, {std::move(reason)}};
    }
  }

  // Such as a network's page for signing in.
  bool IsWebPage() const {
    const char* type = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_TYPE, &type);
    return type != nullptr && std::string_view(type).starts_with("text/html");
  }

  // Returns whether to go on.
  bool Append(std::string_view bytes) {
    if (!out_) {
      // A server may ignore the range, and send all.
      if (size_ > 0 && Info<long>(CURLINFO_RESPONSE_CODE) != kPartialContent) {
        size_ = 0;
        progress_.Begin("Downloading", request_.bytes);
      }
      out_.reset(std::fopen(path_.c_str(), size_ > 0 ? "abe" : "wbe"));
    }
    if (!out_ || std::fwrite(bytes.data(), 1, bytes.size(), out_.get()) != bytes.size()) throw Unwritable();
    size_ += std::ssize(bytes);
    progress_.Advance(std::ssize(bytes));
    return size_ <= request_.bytes;
  }

  // Nothing may be thrown through libcurl.
  static std::size_t Write(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      return transfer.Append({bytes, count}) ? count : 0;
    } catch (...) {
      transfer.thrown_ = std::current_exception();
      return 0;
    }
  }

  static int IsCancelled(void* progress, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Progress*>(progress)->cancelled() ? 1 : 0;
  }

  const DownloadRequest& request_;
  const Path& path_;
  Progress& progress_;
  Index size_;  // Of the file so far.
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> out_{nullptr, std::fclose};
  std::exception_ptr thrown_;
};

}  // namespace

std::optional<DownloadFailure> Download(const DownloadRequest& request, const Path& partial,
                                        Progress& progress) {
  Index furthest = SizeOf(partial);
  bool answered = false;  // A machine that is offline from the start is told so at once.
  bool restarted = false;
  for (std::size_t failures = 0;;) {
    const bool resumed = SizeOf(partial) > 0;
    const Outcome outcome = Transfer(request, partial, progress).Run();
    if (outcome.kind == kArrived && SizeOf(partial) == request.bytes &&
        Sha256OfFile(partial) == request.sha256)
      return std::nullopt;
    if (outcome.kind == kArrived || outcome.kind == kWrongBytes) {
      fs::remove(partial);
      // The fault may have lain in the earlier part.
      if (resumed && !std::exchange(restarted, true)) {
        furthest = 0;
        continue;
      }
      return DownloadFailure{"what arrived is not the publisher's file, by its SHA-256"};
    }
    answered = answered || outcome.kind != kUnreachable;
    if (SizeOf(partial) > furthest) std::tie(furthest, failures) = std::pair(SizeOf(partial), 0);
    if (outcome.kind == kFinal || !answered || failures == std::size(kWaitSeconds)) return outcome.failure;
    const double seconds = outcome.retry_after_seconds > 0
                               ? std::min(outcome.retry_after_seconds, kLongestRetryAfterSeconds)
                               : kWaitSeconds[failures];
    ++failures;
    progress.Note(
        fmt::format("The download stopped: {}. Trying again in {} s.", outcome.failure.reason, seconds));
    Pause(seconds, progress);
  }
}

void Pause(double seconds, const Progress& progress) {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + seconds * 1s;
  while (std::chrono::steady_clock::now() < end) {
    progress.ThrowIfCancelled();
    std::this_thread::sleep_for(50ms);
  }
}

}  // namespace fewsight
