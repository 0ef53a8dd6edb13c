// What tells one picture from another, whatever its file is called. Stored answers hold these, so they never
// change.
#pragma once

#include <array>
#include <cstdint>

#include "fewsight/formats/file.h"

namespace fewsight {

using Fingerprint = std::uint64_t;  // 0 is none.

// Its lowest bits say what it is of, and only those of one kind compare.
enum class PictureKind { kStacked = 0, kFile = 1, kMatrixRow = 2 };
inline PictureKind KindOf(Fingerprint fingerprint) {
  return static_cast<PictureKind>(fingerprint % 2 == 1 ? 1 : fingerprint % 4);
}

// Three more bits hold the EXIF orientation of a JPEG. Turned, it is the same picture, but its boxes are
// elsewhere.
inline Fingerprint Unturned(Fingerprint fingerprint) {
  return KindOf(fingerprint) == PictureKind::kFile ? fingerprint & ~Fingerprint{14} : fingerprint;
}

// Of the coded picture, without the metadata of JPEG, PNG, TIFF, WebP, HEIC, AVIF, JPEG XL, JPEG 2000, MP4
// and AVI. Of other formats, the whole file. 0 if it cannot be read, or is cut.
Fingerprint FingerprintOfFile(const Path& path);
Fingerprint FingerprintOfRow(PictureKind kind, std::span<const std::string_view> pieces);

// A letter comes first, so that no spreadsheet takes it for a number.
std::array<char, 17> SpellFingerprint(Fingerprint fingerprint);
std::string FormatFingerprint(Fingerprint fingerprint);  // Empty for none.
Fingerprint ParseFingerprint(std::string_view text);

}  // namespace fewsight
