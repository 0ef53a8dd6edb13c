#include "fewsight/image/fingerprint.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/formats/digest.h"
#include "fewsight/image/image_file.h"
#include "fewsight/image/video.h"

namespace fewsight {
namespace {

struct Extent {
  Index offset = 0;
  Index size = 0;
};
using Extents = std::vector<Extent>;

// Reads a file's structure, field by field. It throws an input error at the end of the file.
struct Cursor {
  const InputFile& file;
  Index at = 0;
  bool big_endian = true;

  std::string Text(Index size) {
    if (at < 0 || at > file.size() - size) throw InputError("it is cut");
    std::string text(size, '\0');
    file.Read(std::exchange(at, at + size), text);
    return text;
  }

  Index Number(Index bytes) {
    std::string digits = Text(bytes);
    if (!big_endian) std::ranges::reverse(digits);
    std::uint64_t value = 0;
    for (const unsigned char digit : digits) value = value << 8 | digit;
    return static_cast<Index>(
        std::min<std::uint64_t>(value, Index{1} << 60));  // So that sums cannot overflow.
  }
};

// From the first scan to the end mark, which coded data never holds. Phones put whole videos behind that.
std::string JpegScans(const InputFile& file) {
  Cursor cursor{.file = file, .at = 2};
  for (Index marker = 0; (marker = cursor.Number(2)) != 0xFFDA;) {
    const bool padding = marker == 0xFFFF || marker < 0xFF00;
    const Index step = padding ? -1 : cursor.Number(2) - 2;
    cursor.at += step;
  }
  std::string scans = cursor.Text(file.size() - cursor.at);
  const std::size_t end = scans.find("\xFF\xD9");
  if (end == std::string::npos) throw InputError("it is cut");
  scans.resize(end);
  return scans;
}

Extents PngChunks(const InputFile& file) {
  Extents extents;
  for (Cursor cursor{.file = file, .at = 8};;) {
    const Index size = cursor.Number(4);
    const std::string type = cursor.Text(4);
    if (type == "IEND") return extents;
    if (type == "IHDR" || type == "PLTE" || type == "IDAT") extents.push_back({cursor.at, size});
    cursor.at += size + 4;
  }
}

// WebP and AVI.
Extents RiffChunks(const InputFile& file) {
  Extents extents;
  for (Cursor cursor{.file = file, .at = 12, .big_endian = false}; cursor.at + 12 <= file.size();) {
    const std::string type = cursor.Text(4);
    const Index size = cursor.Number(4);
    if (type == "VP8 " || type == "VP8L" || type == "ANMF" || Cursor(cursor).Text(4) == "movi")
      extents.push_back({cursor.at, size});
    cursor.at += size + size % 2;
  }
  return extents;
}

// The strips or tiles of the first page.
Extents TiffStrips(const InputFile& file) {
  Cursor cursor{.file = file, .at = 2, .big_endian = file.Head(1) == "M"};
  const Index word = cursor.Number(2) == 43 ? 8 : 4;  // BigTIFF's are wider.
  cursor.at = word;
  cursor.at = cursor.Number(word);
  Extents extents;
  for (Index entries = cursor.Number(word == 8 ? 8 : 2); entries > 0; --entries) {
    const Index tag = cursor.Number(2);
    const Index type = cursor.Number(2);
    const Index count = std::min(cursor.Number(word), file.size());
    const Index bytes = type == 3 ? 2 : type == 4 ? 4 : 8;
    Cursor values = cursor;
    cursor.at += word;
    const bool offsets = tag == 273 || tag == 324;
    if (!offsets && tag != 279 && tag != 325) continue;
    if (count * bytes > word) values.at = values.Number(word);
    for (Index i = 0; i < count; ++i) {
      if (i == std::ssize(extents)) extents.emplace_back();
      (offsets ? extents[i].offset : extents[i].size) = values.Number(bytes);
    }
  }
  return extents;
}

// Calls visit(type, content) for each box of the ISO base media format in `within`.
void ForEachBox(const InputFile& file, Extent within,
                const std::function<void(const std::string&, Extent)>& visit) {
  const Index end = within.offset + within.size;
  for (Cursor cursor{.file = file, .at = within.offset}; cursor.at + 8 <= end;) {
    const Index start = cursor.at;
    Index size = cursor.Number(4);
    const std::string type = cursor.Text(4);
    size = size == 1 ? cursor.Number(8) : size == 0 ? end - start : size;
    if (start + size < cursor.at || size > end - start) return;  // Some cameras append other things.
    visit(type, {cursor.at, start + size - cursor.at});
    cursor.at = start + size;
  }
}

// HEIC and AVIF keep their metadata among the coded pictures, as items that "iinf" names and "iloc" places.
Extents CodedItems(const InputFile& file, Extent meta) {
  std::set<Index> coded;
  std::optional<Index> places;
  ForEachBox(file, {meta.offset + 4, meta.size - 4}, [&](const std::string& type, Extent box) {
    if (type == "iloc") places = box.offset;
    if (type != "iinf") return;
    const Index head = Cursor{.file = file, .at = box.offset}.Number(1) == 0 ? 6 : 8;
    ForEachBox(file, {box.offset + head, box.size - head}, [&](const std::string&, Extent entry) {
      Cursor cursor{.file = file, .at = entry.offset};
      const Index item = cursor.Number(cursor.Number(4) >> 24 == 3 ? 4 : 2);
      if (const std::string kind = cursor.Text(6).substr(2);
          kind == "hvc1" || kind == "av01" || kind == "jpeg")
        coded.insert(item);
    });
  });
  Extents extents;
  if (!places) return extents;
  Cursor cursor{.file = file, .at = *places};
  const Index version = cursor.Number(4) >> 24;
  const Index widths = cursor.Number(2);  // In bytes, of an offset, a length, a base and an index.
  for (Index items = cursor.Number(version < 2 ? 2 : 4); items > 0; --items) {
    const Index item = cursor.Number(version < 2 ? 2 : 4);
    cursor.at += version > 0 ? 4 : 2;
    const Index base = cursor.Number(widths >> 4 & 15);
    for (Index count = cursor.Number(2); count > 0 && widths >> 8 != 0; --count) {
      cursor.at += version > 0 ? widths & 15 : 0;
      const Extent extent{base + cursor.Number(widths >> 12), cursor.Number(widths >> 8 & 15)};
      if (coded.contains(item)) extents.push_back(extent);
    }
  }
  return extents;
}

Extents MediaBoxes(const InputFile& file) {
  Extents items;
  Extents media;
  ForEachBox(file, {0, file.size()}, [&](const std::string& type, Extent box) {
    if (type == "meta" && !IsVideo(file.name())) items = CodedItems(file, box);
    if (type == "mdat" || type == "jp2c" || type == "jxlc" || type == "jxlp") media.push_back(box);
  });
  return items.empty() ? media : items;
}

Extents CodedExtents(const InputFile& file, const std::string& head) {
  if (head.starts_with("\x89PNG")) return PngChunks(file);
  if (head.starts_with("RIFF")) return RiffChunks(file);
  if (head.starts_with("II") || head.starts_with("MM")) return TiffStrips(file);
  if (head.ends_with("ftyp") || head.ends_with("JXL ") || head.ends_with("jP  ")) return MediaBoxes(file);
  return {{0, file.size()}};
}

// SHA-256 of all the bytes would cost a tenth of describing them, so past the first blocks it takes their
// checksums.
void Digest(std::string_view bytes, std::string& digest) {
  constexpr std::size_t kBlock = 1 << 12;
  for (std::size_t at = 0; at < bytes.size(); at += kBlock) {
    const std::string_view block = bytes.substr(at, kBlock);
    digest += digest.size() < kBlock ? std::string(block) : std::to_string(Checksum({&block, 1}));
  }
}

}  // namespace

Fingerprint FingerprintOfFile(const Path& path) {
  const Index end_bytes = IsVideo(path) ? 1 << 21 : 1 << 25;  // Of a longer extent, only both ends are read.
  std::string digest;
  int orientation = 1;
  const auto read = [&] {
    const InputFile file(path);
    const std::string head = file.Head(8);
    if (head.starts_with("\xFF\xD8")) {
      if (file.Head(1 << 12).find("Exif") != std::string::npos)
        orientation = ReadImageHeader(path).orientation;
      return Digest(JpegScans(file), digest);
    }
    Index left = 2 * file.size();  // Extents that overlap would take for ever.
    for (const auto& [offset, size] : CodedExtents(file, head)) {
      left -= size;
      if (left < 0) throw InputError("it is damaged");
      const Index first = std::min(size, end_bytes);
      const Index last = std::min(size - first, end_bytes);
      Digest(Cursor{.file = file, .at = offset}.Text(first), digest);
      Digest(Cursor{.file = file, .at = offset + size - last}.Text(last), digest);
    }
  };
  if (ReasonForFailure(read) || digest.empty()) return 0;
  return Unturned(ParseFingerprint(fmt::format("p{:.16}", Sha256(digest))) | 1) | ((orientation - 1) & 7)
                                                                                      << 1;
}

Fingerprint FingerprintOfRow(PictureKind kind, std::span<const std::string_view> pieces) {
  return WideChecksum(pieces) << 2 | static_cast<Fingerprint>(kind);
}

std::array<char, 17> SpellFingerprint(Fingerprint fingerprint) {
  std::array<char, 17> text = {'p'};
  for (std::size_t at = text.size() - 1; at > 0; --at, fingerprint >>= 4)
    text[at] = "0123456789abcdef"[fingerprint & 15];
  return text;
}

std::string FormatFingerprint(Fingerprint fingerprint) {
  const std::array text = SpellFingerprint(fingerprint);
  return {text.data(), fingerprint == 0 ? 0 : text.size()};
}

Fingerprint ParseFingerprint(std::string_view text) {
  Fingerprint fingerprint = 0;
  if (text.size() == 17) std::from_chars(text.data() + 1, text.data() + text.size(), fingerprint, 16);
  return fingerprint;
}

}  // namespace fewsight
