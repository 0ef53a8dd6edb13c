#include "fewsight/image/resample.h"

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
  const SparseMatrix row_taps = Taps(image.shape.height, shape.height);
  const SparseMatrix col_taps = Taps(image.shape.width, shape.width);
  Image out(shape);
  for (int channel = 0; channel < shape.channels; ++channel) {
    if (channel >= image.shape.channels) {
      std::ranges::copy(out.plane(0), out.plane(channel).begin());
      continue;
    }
    const MatrixView plane(image.plane(channel).data(), image.shape.height, image.shape.width);
    const Matrix resized = Transposed(Product(col_taps, Transposed(Product(row_taps, plane))));
    std::ranges::copy(resized.values(), out.plane(channel).begin());
  }
  return out;
}

Image Crop(const Image& image, const Box& box) {
  const auto range = [](double start, double length, int side) {
    const int begin = std::clamp(static_cast<int>(std::lround(start * side)), 0, side - 1);
    return std::pair(
        begin, std::clamp(static_cast<int>(std::lround((start + length) * side)), begin + 1, side) - begin);
  };
  const auto [left, width] = range(box.x, box.width, image.shape.width);
  const auto [top, height] = range(box.y, box.height, image.shape.height);
  Image out({width, height, image.shape.channels});
  for (int channel = 0; channel < out.shape.channels; ++channel) {
    for (Index y = 0; y < height; ++y)
      std::copy_n(&image.plane(channel)[(top + y) * image.shape.width + left], width,
                  &out.plane(channel)[y * width]);
  }
  return out;
}

Image ShrinkToFit(const Image& image, int side) {
  const double scale =
      std::min(1.0, static_cast<double>(side) / std::max(image.shape.width, image.shape.height));
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return Resample(image, {scaled(image.shape.width), scaled(image.shape.height), image.shape.channels});
}

}  // namespace fewsight
