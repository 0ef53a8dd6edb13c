// Reading and writing bytes, with errors that name the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "fewsight/base/os/file.h"
#include "fewsight/base/os/memory.h"

namespace fewsight {

// Random access to a file's bytes, from any thread. A gzip file gives its unpacked bytes.
class InputFile {
 public:
  explicit InputFile(const Path& path);
  InputFile(std::string name, std::string_view bytes);  // A copy of bytes in memory.

  InputFile(std::string name, Buffer bytes, Index size)
      : name_(std::move(name)), memory_(std::move(bytes)), size_(size) {}

  const std::string& name() const { return name_; }  // For messages.
  Path path() const { return descriptor_.is_open() ? name_ : ""; }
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

// In lower case, with its dot, and without a last ".gz".
std::string Extension(const Path& path);

// The CRC-32 of the pieces, one after another.
std::uint32_t Checksum(std::span<const std::string_view> pieces);

}  // namespace fewsight
