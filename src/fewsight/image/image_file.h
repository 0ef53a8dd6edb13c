// Decoding one image file, through libvips.
#pragma once

#include <optional>
#include <string_view>

#include "fewsight/base/image.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct ImageHeader {
  ImageShape shape;     // Upright.
  bool deep = false;    // More than 8 bits a sample.
  int orientation = 1;  // As EXIF numbers it.
};

struct DecodeOptions {
  // The decoder may shrink the picture, keeping its proportions, while its shorter side stays at least this.
  // 0 keeps the full size.
  int min_side = 0;
  // Without one, deep samples span their type: 0..65535 for 16 bits, 0..1 for floating point.
  std::optional<DeepRange> deep_range;
};

// Whether the first 16 bytes of a file are those of a format that DecodeImage reads.
bool StartsAnImage(std::string_view head);

// The content decides the format, not the name. An error's message is a reason for skipped.csv, without the
// path.
ImageHeader ReadImageHeader(const Path& path);

// The picture that a person sees: upright, in sRGB or grey, on white, and the first page or frame.
Image DecodeImage(const Path& path, const DecodeOptions& options);

// The file's IPTC block as it is stored; empty if it has none.
std::string ReadIptc(const Path& path);

// A file's bytes.
enum class ImageFormat { kJpeg, kPng };
std::string EncodeImage(const Image& image, ImageFormat format);

// For a page: data:image/jpeg;base64,...
std::string JpegDataUri(const Image& image);

}  // namespace fewsight
