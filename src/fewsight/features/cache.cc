#include "fewsight/features/cache.h"

#include <sqlite3.h>

#include <algorithm>
#include <memory>

#include "fewsight/base/error.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

// A change of its layout or of any features takes a new number. SQLite's write-ahead log cannot be shared
// between machines, so on a network file system each has its own.
Path DatabasePath(const Path& folder) {
  const std::string machine = MachineIfShared(folder);
  return folder / fmt::format("features-1{}{}.sqlite", machine.empty() ? "" : "-", machine);
}

struct Failure : std::runtime_error {
  explicit Failure(int status)
      : std::runtime_error(sqlite3_errstr(status)),
        damaged(status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {}
  bool damaged;
};

int Check(int status) {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) throw Failure(status);
  return status;
}

class Statement {
 public:
  Statement(sqlite3* database, const char* sql) {
    sqlite3_stmt* statement = nullptr;
    Check(sqlite3_prepare_v2(database, sql, -1, &statement, nullptr));
    statement_.reset(statement);
  }

  // Returns whether there is a row.
  bool Run(std::initializer_list<std::string_view> blobs = {}) {
    sqlite3_reset(statement_.get());
    for (int i = 1; const std::string_view blob : blobs)
      Check(sqlite3_bind_blob64(statement_.get(), i++, blob.data(), blob.size(), SQLITE_STATIC));
    return Check(sqlite3_step(statement_.get())) == SQLITE_ROW;
  }

  Index Number() { return Run() ? sqlite3_column_int64(statement_.get(), 0) : 0; }

  std::string_view Blob(int column) const {
    const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
  }

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

void Execute(sqlite3* database, const char* sql) {
  Check(sqlite3_exec(database, sql, nullptr, nullptr, nullptr));
}

// SQLite does not notice changed bytes inside a value.
std::string Seal(std::string_view key, std::string_view value) {
  return std::to_string(Checksum(std::vector{key, value}));
}

Index BytesInUse(sqlite3* database) {
  return Statement(database,
                   "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                   "pragma_freelist_count, pragma_page_size")
      .Number();
}

}  // namespace

Cache::Cache(CacheOptions options, Progress& progress) : options_(std::move(options)), progress_(progress) {}

Cache::~Cache() {
  Flush();
  sqlite3_close(database_);
}

std::string Cache::Key(const Path& file, std::string_view what) {
  const std::string identity = FileIdentity(file);
  if (identity.empty()) return "";
  return Sha256(fmt::format("{}\n{}\n{}", std::filesystem::absolute(file).lexically_normal().string(),
                            identity, what))
      .substr(0, 32);
}

void Cache::Open() {
  if (std::filesystem::create_directories(options_.folder))
    std::filesystem::permissions(options_.folder, std::filesystem::perms::owner_all);
  const Descriptor lock(options_.folder);
  lock.Lock();  // SQLite does not wait for a change of journal mode.
  Check(sqlite3_open(DatabasePath(options_.folder).c_str(), &database_));
  sqlite3_busy_timeout(database_, 20'000);
  Execute(database_,
          "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
          "CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, seal BLOB, value BLOB)");
}

template <class Work>
void Cache::Guarded(const Work& work) {
  const std::lock_guard lock(mutex_);
  while (enabled() && !given_up_) {
    try {
      if (database_ == nullptr) Open();
      return work();
    } catch (const std::runtime_error& error) {
      sqlite3_close(std::exchange(database_, nullptr));
      const auto* const failure = dynamic_cast<const Failure*>(&error);
      given_up_ = failure == nullptr || !failure->damaged || std::exchange(rebuilt_, true);
      if (given_up_) {
        progress_.Note(
            fmt::format("Going on without the cache in {}: {}.", options_.folder.string(), error.what()));
      } else {
        progress_.Note("The cache was damaged, and is made anew.");
        std::error_code ignored;
        for (const char* ending : {"", "-wal", "-shm"})
          std::filesystem::remove(DatabasePath(options_.folder).concat(ending), ignored);
      }
    }
  }
  pending_.clear();
}

std::vector<std::optional<std::string>> Cache::GetEach(std::span<const std::string> keys) {
  std::vector<std::optional<std::string>> values(keys.size());
  if (std::ranges::all_of(keys, &std::string::empty)) return values;
  Guarded([&] {
    Execute(database_, "BEGIN");
    {
      Statement select(database_, "SELECT seal, value FROM entries WHERE key = ?");
      for (std::size_t i = 0; i < keys.size(); ++i) {
        if (!keys[i].empty() && select.Run({keys[i]}) && select.Blob(0) == Seal(keys[i], select.Blob(1)))
          values[i] = select.Blob(1);
      }
    }
    Execute(database_, "COMMIT");
  });
  return values;
}

void Cache::Put(const std::string& key, std::string value) {
  using namespace std::chrono_literals;
  constexpr std::size_t kLargestValue = 500'000'000;  // SQLite takes up to 1e9.
  if (key.empty() || value.size() > kLargestValue) return;
  bool added = false;  // The work is done again after damage.
  Guarded([&] {
    if (!std::exchange(added, true)) pending_.emplace_back(key, std::move(value));
    if (std::chrono::steady_clock::now() - written_ > 500ms) WritePending();
  });
}

void Cache::Flush() {
  if (!pending_.empty()) Guarded([&] { WritePending(); });
}

void Cache::WritePending() {
  Execute(database_, "BEGIN IMMEDIATE");
  Statement insert(database_, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?)");
  for (const auto& [key, value] : pending_) insert.Run({key, Seal(key, value), value});
  while (BytesInUse(database_) > options_.max_bytes) {
    Execute(database_,
            "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid LIMIT 16)");
    if (sqlite3_changes(database_) == 0) break;
  }
  Execute(database_, "COMMIT");
  pending_.clear();
  written_ = std::chrono::steady_clock::now();
}

Cache::Summary Cache::Summarise() {
  Summary summary;
  Guarded([&] {
    summary = {Statement(database_, "SELECT count(*) FROM entries").Number(), BytesInUse(database_)};
  });
  return summary;
}

void Cache::Clear() {
  Guarded([&] { Execute(database_, "DELETE FROM entries; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); });
  if (given_up_)
    throw SystemError("The cache could not be cleared. Remove the folder {}.", options_.folder.string());
}

std::string DescribeCache(bool clear, Progress& progress) {
  Cache cache({}, progress);
  if (clear) cache.Clear();
  const auto [entries, bytes] = cache.Summarise();
  return fmt::format("{}: {} entries, {:.1f} MB of at most {}", CacheFolder().string(), entries,
                     static_cast<double>(bytes) / 1e6, CacheOptions().max_bytes / 1'000'000);
}

}  // namespace fewsight
