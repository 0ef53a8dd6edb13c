// Histograms of oriented gradients (HOG) in cells of 4 x 4 pixels: the 31 channels of Felzenszwalb et al.
// (2010), with contrast and colour.
#pragma once

#include <span>

#include "fewsight/base/random.h"
#include "fewsight/detect/photo.h"

namespace fewsight {

inline constexpr Index kCell = 4;
inline constexpr Index kGradientChannels =
    31;  // 18 directions, 9 without sign, and the strength under 4 norms.
inline constexpr Index kPaletteColours = 13;
inline constexpr Index kColourChannels = 1 + 3 + kPaletteColours;

// Rows of cells lie one after another, each as a row for every channel. So a window is some rows and columns
// of the matrix.
struct HogMap {
  Index channels = 0;
  Matrix values;

  Index cols() const { return values.cols(); }
  Index rows() const { return values.rows() / channels; }
  std::span<float> Row(Index y, Index channel) { return values.row(y * channels + channel); }
  std::span<const float> Row(Index y, Index channel) const { return values.row(y * channels + channel); }
};

// Colours as brightness and two opponents. The rows are their mean, one over their spread, minus the
// sharpness of the palette's colours (three times), and those colours.
using Palette = Matrix;
inline constexpr Index kPaletteRows = 3 + kPaletteColours;
Palette LearnPalette(std::span<const Planes> samples, Random& random);

// The planes' sides are multiples of kCell. The map gets `margin` cells of zeros on each side. Colour comes
// after the gradients if there is a palette; other channels are zeros.
HogMap ComputeHog(const Planes& planes, const Palette& palette, Index channels, Index margin);

}  // namespace fewsight
