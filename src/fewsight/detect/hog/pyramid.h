// A HOG feature pyramid: a photo's cells at many scales, and the sliding windows on them.
#pragma once

#include <span>
#include <vector>

#include "fewsight/detect/hog/hog_map.h"

namespace fewsight {

inline constexpr Index kContext = 1;  // Cells of a window on each side of its box.
inline constexpr int kLevelsPerOctave = 5;

// What a cell holds.
struct Channels {
  Palette palette;  // Empty for no colour.
  bool curvature =
      false;  // The paper's, from a picture of twice the size. Windows then end with its self-similarity.

  Index count() const;
  HogMap Compute(const Photo& photo, const Box& box, Index cols, Index rows, Index margin) const;
};

// In cells, with the context.
struct WindowShape {
  Index cols = 0;
  Index rows = 0;

  bool operator==(const WindowShape&) const = default;
  Index inner_cells() const { return (cols - 2 * kContext) * (rows - 2 * kContext); }
  Index CellValues(const Channels& channels) const { return cols * rows * channels.count(); }
  Index Size(const Channels& channels) const {
    return CellValues(channels) + (channels.curvature ? inner_cells() * (inner_cells() - 1) / 2 : 0);
  }
};

struct Level {
  HogMap cells;
  double cell_width = 0;  // In the photo's pixels.
  double cell_height = 0;
};

struct Window {
  int level = 0;
  int x = 0;  // Of its first cell.
  int y = 0;

  auto operator<=>(const Window&) const = default;
};

class Pyramid {
 public:
  // Level i has cells of kCell / (scale * 2^(-i / kLevelsPerOctave)) pixels, down to `min_scale`.
  Pyramid(const Photo& photo, const Channels& channels, double scale, double min_scale);

  const std::vector<Level>& levels() const { return levels_; }
  Box BoxOf(Window window, WindowShape shape) const;
  Window Nearest(int level, const Box& box,
                 WindowShape shape) const;  // With the same centre. It may not fit.
  bool Fits(Window window, WindowShape shape) const;
  void Read(Window window, WindowShape shape, std::span<float> out) const;

 private:
  const Channels& channels_;
  std::vector<Level> levels_;
};

// The window whose box is this one, from the pixels. As in a pyramid, cells outside the photo are zeros.
void CutWindow(const Photo& photo, const Channels& channels, const Box& box, WindowShape shape,
               std::span<float> out);

// For each value of a window, which one has its place in the mirror image.
std::vector<int> MirrorOrder(const Channels& channels, WindowShape shape);

// The pairs of inner cells, in the order of a window's values. A cell is y * across + x of the whole window.
std::vector<std::pair<int, int>> CellPairs(WindowShape shape);

// Adds to `out` the value that a window has for a pair of cells, for each pair along two rows, each from its
// x on.
void AddIntersections(const HogMap& cells, Window first, Window second, std::span<float> out);

}  // namespace fewsight
