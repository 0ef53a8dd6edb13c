// A picture as bytes, from which parts are cut at any size.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

using BytePlane = BasicMatrix<std::uint8_t>;
using Planes = std::array<BytePlane, 3>;  // Red, green and blue.

class Photo {
 public:
  // `image` may be a smaller copy of a picture of the `full` size, in whose pixels all boxes are.
  Photo(const Image& image, ImageShape full);

  ImageShape shape() const { return full_; }
  Box frame() const { return {0, 0, double(full_.width), double(full_.height)}; }

  Planes Resize(Index width, Index height) const;
  Planes Cut(const Box& box, Index width, Index height) const;  // The border is repeated.

 private:
  ImageShape full_;
  std::vector<Planes> octaves_;  // Each half the size of the one before.
};

BytePlane ToGrey(const Planes& planes);
Image ToImage(const Planes& planes);

}  // namespace fewsight
