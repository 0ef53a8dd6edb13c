// Cutting a photo into the pictures that the network sees: the whole, and for small objects finer levels of
// overlapping tiles.
#pragma once

#include <cmath>
#include <optional>

#include "fewsight/detect/dataset.h"

namespace fewsight {

// A head answers for each cell, and a patch is this many cells across and down.
inline constexpr Index kCellsAcross = 2;

struct Resolution {
  int side = 0;  // A tile has as many patches as a square of this side.
  int zoom = 1;  // The finest level cuts a square photo into this many tiles across.

  bool operator==(const Resolution&) const = default;
};

// So that the small objects of each class span a few patches. `pixels` is the user's choice instead: the side
// at which a square photo is seen.
Resolution ChooseResolution(const DetectionDataset& dataset, int patch_size, std::optional<int> pixels);

struct Tile {
  Box box;              // In the photo's pixels.
  Box core;             // It answers for the objects whose centre is here,
  double min_size = 0;  // and whose size in patches is in this range.
  double max_size = HUGE_VAL;
  int side = 0;    // As in Resolution.
  Index rows = 0;  // Of patches; together at most side x side.
  Index cols = 0;
  bool mirrored = false;

  bool operator==(const Tile&) const = default;
  Index patches() const { return rows * cols; }
  Box ToCells(const Box& in_photo) const;
  Box ToPhoto(const Box& in_cells) const;
};

// With nearly square patches.
Tile MakeTile(const Box& box, int side);

// The whole photo comes first, and the finest level last.
std::vector<Tile> CutTiles(ImageShape photo, Resolution resolution, int patch_size);

// To which a photo may be shrunk while it is decoded.
int MinSideFor(ImageShape photo, Resolution resolution, int patch_size);

inline double SizeOf(const Box& box) { return std::sqrt(box.area()); }

}  // namespace fewsight
