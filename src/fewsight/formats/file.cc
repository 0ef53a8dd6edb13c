#include "fewsight/formats/file.h"

#include <libdeflate.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {

InputFile::InputFile(const Path& path) : name_(path.string()), descriptor_(path), size_(descriptor_.Size()) {
  if (Head(3) == "\x1f\x8b\x08") Gunzip();
}

InputFile::InputFile(std::string name, std::string_view bytes)
    : name_(std::move(name)), memory_(AllocateBuffer(std::ssize(bytes))), size_(std::ssize(bytes)) {
  std::ranges::copy(bytes, static_cast<char*>(memory_.get()));
}

void InputFile::Read(Index offset, std::span<char> out) const {
  const auto cut = [&] { return InputError("{}: ends too early. Copy or download it again.", name_); };
  if (offset + std::ssize(out) > size_) throw cut();
  if (memory_) {
    std::copy_n(static_cast<const char*>(memory_.get()) + offset, out.size(), out.data());
    return;
  }
  if (descriptor_.ReadAt(offset, out) < std::ssize(out)) throw cut();
}

std::string InputFile::Head(Index max_bytes) const {
  RequireMemory(static_cast<double>(std::min(max_bytes, size_)), name_);
  std::string bytes(std::min(max_bytes, size_), '\0');
  Read(0, bytes);
  return bytes;
}

void InputFile::Gunzip() {
  const Buffer packed = AllocateBuffer(size_);
  char* const bytes = static_cast<char*>(packed.get());
  Read(0, std::span(bytes, size_));
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decoder(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);

  // The trailer gives the size of the last member modulo 2^32, so it is only the first guess.
  std::uint32_t stated = 0;
  if (size_ >= 4) std::memcpy(&stated, bytes + size_ - 4, 4);
  constexpr Index kBestRatio = 1032;  // Of deflate.
  for (Index capacity = std::clamp<Index>(stated, size_, kBestRatio * size_);; capacity *= 2) {
    RequireMemory(static_cast<double>(capacity), name_ + ", unpacked,");
    Buffer plain = AllocateBuffer(capacity);
    Index read = 0;
    Index written = 0;
    libdeflate_result result = LIBDEFLATE_SUCCESS;
    while (result == LIBDEFLATE_SUCCESS && read < size_ && bytes[read] != 0) {
      std::size_t in = 0;
      std::size_t out = 0;
      result = libdeflate_gzip_decompress_ex(decoder.get(), bytes + read, size_ - read,
                                             static_cast<char*>(plain.get()) + written, capacity - written,
                                             &in, &out);
      read += static_cast<Index>(in);
      written += static_cast<Index>(out);
    }
    if (result == LIBDEFLATE_SUCCESS) {
      memory_ = std::move(plain);
      size_ = written;
      return;
    }
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE || capacity > kBestRatio * size_) {
      throw InputError("{}: is a cut or damaged gzip file. Copy or download it again.", name_);
    }
  }
}

std::string ReadText(const InputFile& file) {
  std::string text = file.All();
  AcceptText(text, file.name(), 1);
  return text;
}

std::string ReadHead(const Path& path, Index max_bytes) {
  std::string head(max_bytes, '\0');
  head.resize(Descriptor(path).ReadAt(0, head));
  return head;
}

std::string Extension(const Path& path) {
  const std::string last = Lower(path.extension().string());
  return last == ".gz" ? Lower(path.stem().extension().string()) : last;
}

std::uint32_t Checksum(std::span<const std::string_view> pieces) {
  std::uint32_t crc = 0;
  for (const std::string_view piece : pieces) crc = libdeflate_crc32(crc, piece.data(), piece.size());
  return crc;
}

}  // namespace fewsight
