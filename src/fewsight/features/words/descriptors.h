// Descriptions of the small parts of one picture, before they become words.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/math/kernels.h"

namespace fewsight {

// Where a descriptor looks.
struct Spot {
  float x = 0;       // In shares of the picture's width,
  float y = 0;       // of its height,
  float radius = 0;  // and of its longer side.
};

struct Descriptors {
  Index width = 0;
  std::vector<std::int8_t> values;  // size() x width. Only a row's direction counts.
  std::vector<Spot> spots;

  Index size() const { return std::ssize(spots); }
  std::span<const std::int8_t> row(Index i) const { return std::span(values).subspan(i * width, width); }

  void Add(Spot spot, std::span<const float> descriptor) {
    spots.push_back(spot);
    values.resize(values.size() + width);
    RoundToBytes(descriptor, std::span(values).last(width));
  }
};

}  // namespace fewsight
