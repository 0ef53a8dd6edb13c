// The commonest kind of file, straight through libjpeg-turbo. libvips takes 0.3 ms to start on any picture,
// which is ten times as long as a small one needs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/formats/file.h"

namespace fewsight {

// Grey or colour in 8 bits, without a profile.
struct PlainJpeg {
  ImageShape stored;
  int orientation = 1;
};

// Both give nothing for any other file, or at any sign of damage.
std::optional<PlainJpeg> ProbeJpeg(const InputFile& file);

// Interleaved, with each side divided by 1, 2, 4 or 8 and rounded up.
std::optional<std::vector<std::uint8_t>> DecodeJpeg(const InputFile& file, ImageShape stored, int shrink);

}  // namespace fewsight
