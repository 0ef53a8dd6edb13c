// Open files, locks, syncing, and what the system knows of a file.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "fewsight/base/index.h"

namespace fewsight {

using Path = std::filesystem::path;

// An open file or folder. Errors name it.
class Descriptor {
 public:
  enum class Mode { kRead, kReplace, kUpdate };  // The last two create a file that is not there.

  Descriptor() = default;
  explicit Descriptor(const Path& path, Mode mode = Mode::kRead);  // It never waits for a pipe.
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  bool is_open() const { return number_ >= 0; }

  Index Size() const;                                          // Throws unless it is an ordinary file.
  Index ReadAt(Index offset, std::span<char> out) const;       // Returns how much; less only at the end.
  void Write(std::span<const std::string_view> pieces) const;  // Through to the disk.

  // Exclusive, until it is closed. Some network file systems have no locks, and there these do nothing.
  void Lock() const;
  bool TryLock() const;

  void Sync() const;            // Of a folder, so that its new names outlast a power cut.
  void SyncFileSystem() const;  // Cheaper than syncing many files.

 private:
  std::string name_;
  int number_ = -1;
};

// Changes with any change to the file, even if a tool puts the modification time back. Empty if there is no
// such file.
std::string FileIdentity(const Path& path);

bool MayWriteInto(const Path& folder);

// This machine's name if the folder is on a network file system, which others may share. Otherwise empty.
std::string MachineIfShared(const Path& folder);

}  // namespace fewsight
