// Reading and writing bytes, with errors that name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "fewsight/base/index.h"
#include "fewsight/base/memory.h"

namespace fewsight {

using Path = std::filesystem::path;

// An open file or folder.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Path& path, int flags);  // As for open(2).
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();
  int get() const { return number_; }

 private:
  int number_ = -1;
};

// Random access to a file's bytes, from any thread. A gzip file gives its unpacked bytes.
class InputFile {
 public:
  explicit InputFile(const Path& path);
  InputFile(std::string name, std::string_view bytes);  // A copy of bytes in memory.

  InputFile(std::string name, Buffer bytes, Index size)
      : name_(std::move(name)), memory_(std::move(bytes)), size_(size) {}

  const std::string& name() const { return name_; }  // For messages.
  Path path() const { return descriptor_.get() >= 0 ? name_ : ""; }
  Index size() const { return size_; }

  void Read(Index offset, std::span<char> out) const;  // Throws if the file ends before `out` is full.
  std::string Head(Index max_bytes) const;
  std::string All() const { return Head(size_); }

 private:
  void Gunzip();

  std::string name_;
  Descriptor descriptor_;
  Buffer memory_;  // If set, it holds the bytes.
  Index size_ = 0;
};

std::string ReadText(const InputFile& file);  // See AcceptText.

// At most the first `max_bytes` bytes as they are stored, without unpacking.
std::string ReadHead(const Path& path, Index max_bytes);

// Writes the pieces one after another, through to the disk.
void WriteFile(const Path& path, std::span<const std::string_view> pieces);

// In lower case, with its dot, and without a last ".gz".
std::string Extension(const Path& path);

// The CRC-32 of the pieces, one after another.
std::uint32_t Checksum(std::span<const std::string_view> pieces);

}  // namespace fewsight
