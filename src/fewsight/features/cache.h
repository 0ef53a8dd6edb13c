// Slow results about single files, kept in SQLite across runs.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/os/environment.h"
#include "fewsight/base/progress.h"
#include "fewsight/formats/file.h"

struct sqlite3;

namespace fewsight {

struct CacheOptions {
  bool enabled = true;
  Path folder = CacheFolder();
  Index max_bytes = 8'000'000'000;  // Past this, the oldest entries go.
};

// Safe on any thread, and in several processes at once. It never fails a job: a damaged cache is made anew,
// and one that cannot be written is done without.
class Cache {
 public:
  Cache(CacheOptions options, Progress& progress);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  // Stands for `what` was computed from the file as it is now: any change to the file changes it. Empty if
  // there is no such file; Get and Put pass over an empty key.
  static std::string Key(const Path& file, std::string_view what);

  std::optional<std::string> Get(const std::string& key) { return std::move(GetEach({&key, 1})[0]); }
  // Takes the database's locks once for all.
  std::vector<std::optional<std::string>> GetEach(std::span<const std::string> keys);
  bool Has(const std::string& key) { return Get(key).has_value(); }
  void Put(const std::string& key, std::string value);  // On disk within about a second.
  void Flush();

  struct Summary {
    Index entries = 0;
    Index bytes = 0;
  };
  Summary Summarise();
  void Clear();

  bool enabled() const { return options_.enabled; }

 private:
  template <class Work>
  void Guarded(const Work& work);
  void Open();
  void WritePending();

  CacheOptions options_;
  Progress& progress_;
  std::mutex mutex_;
  sqlite3* database_ = nullptr;
  bool given_up_ = false;
  bool rebuilt_ = false;
  std::vector<std::pair<std::string, std::string>> pending_;
  std::chrono::steady_clock::time_point written_ = std::chrono::steady_clock::now();
};

// Where the cache is, and its size after any clearing.
std::string DescribeCache(bool clear, Progress& progress);

}  // namespace fewsight
