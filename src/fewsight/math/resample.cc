#include "fewsight/math/resample.h"

#include <cmath>

#include "fewsight/math/rows.h"
#include "fewsight/math/sparse.h"

namespace fewsight {
namespace {

double Cubic(double x) {
  x = std::abs(x);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

// to x from.
SparseMatrix Taps(Index from, Index to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double width = std::max(step, 1.0);
  SparseMatrix taps;
  for (Index i = 0; i < to; ++i) {
    const double centre = (static_cast<double>(i) + 0.5) * step;
    const Index end = std::min(from, std::lround(centre + 2 * width));
    for (Index j = std::max<Index>(0, std::lround(centre - 2 * width)); j < end; ++j) {
      taps.Add(j, static_cast<float>(Cubic((static_cast<double>(j) + 0.5 - centre) / width)));
    }
    taps.EndRowAsMean();
  }
  return taps;
}

Image ToGrey(const Image& colour) {
  Image grey({colour.shape.width, colour.shape.height, 1});
  constexpr float kLuma[] = {0.299F, 0.587F, 0.114F};
  for (int channel = 0; channel < 3; ++channel) Axpy(kLuma[channel], colour.plane(channel), grey.pixels);
  return grey;
}

}  // namespace

Image Resample(const Image& image, ImageShape shape) {
  if (image.shape.channels > shape.channels) return Resample(ToGrey(image), shape);
  if (image.shape == shape) return image;
  const SparseMatrix down = Taps(image.shape.height, shape.height);
  const SparseMatrix across = Taps(image.shape.width, shape.width);
  Image out(shape);
  for (int channel = 0; channel < shape.channels; ++channel) {
    if (channel >= image.shape.channels) {
      std::ranges::copy(out.plane(0), out.plane(channel).begin());
      continue;
    }
    const MatrixView plane(image.plane(channel).data(), image.shape.height, image.shape.width);
    const Matrix resized = Transposed(Product(across, Transposed(Product(down, plane))));
    std::ranges::copy(resized.values(), out.plane(channel).begin());
  }
  return out;
}

}  // namespace fewsight
