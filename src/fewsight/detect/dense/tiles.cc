#include "fewsight/detect/dense/tiles.h"

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

double SizeOf(ImageShape photo) { return std::sqrt(static_cast<double>(photo.area())); }

// The length of `count` overlapping tiles in a row, in tiles.
double Span(Index count, int side) {
  return static_cast<double>(count) - static_cast<double>(count - 1) * kResolution.overlap / side;
}

// The least that puts `patches` across a square photo, or else the largest.
Resolution AtLeast(double patches) {
  for (const int side : kResolution.sides) {
    if (side >= patches) return {side};
  }
  const int side = std::ranges::max(kResolution.sides);
  for (const int zoom : kResolution.zooms) {
    if (side * Span(zoom, side) >= patches) return {side, zoom};
  }
  return {side, std::ranges::max(kResolution.zooms)};
}

// The size of the small objects of the smallest class, as a share of their photo's.
double SmallSize(const DetectionDataset& dataset) {
  std::vector<std::vector<float>> sizes(dataset.classes.size());
  for (const AnnotatedImage& photo : dataset.photos) {
    for (const GroundTruthBox& object : photo.boxes) {
      if (object.counts()) sizes[object.label].push_back(float(SizeOf(object.box) / SizeOf(photo.shape)));
    }
  }
  double small = 1;
  for (std::vector<float>& of_class : sizes) {
    if (!of_class.empty()) small = std::min<double>(small, Quantile(of_class, kResolution.small_share));
  }
  return small;
}

// The zoom of each level, from the whole photo on.
std::vector<int> Levels(ImageShape photo, Resolution resolution, int patch_size) {
  const double useful = kResolution.max_enlarged * SizeOf(photo) / (resolution.side * patch_size);
  int zoom = resolution.zoom;
  while (zoom > 1 && Span(zoom, resolution.side) > useful) --zoom;
  std::vector<int> levels = {1};
  if (zoom > kResolution.max_zoom_step) levels.push_back(static_cast<int>(std::lround(std::sqrt(zoom))));
  if (zoom > 1) levels.push_back(zoom);
  return levels;
}

struct Interval {
  double start = 0;
  double length = 0;
  double core_start = 0;
  double core_end = 0;
};

// Cores reach a little past the middle of an overlap, so that an object there is not lost to both tiles.
std::vector<Interval> Divide(double length, double parts, int side) {
  constexpr double kSlack = 0.5;  // In patches.
  const Index count = std::max<Index>(1, std::lround(parts));
  const double tile = length / Span(count, side);
  const double margin = (kResolution.overlap / 2 - kSlack) * tile / side;
  std::vector<Interval> intervals;
  for (Index i = 0; i < count; ++i) {
    const double start = tile * (Span(i + 1, side) - 1);
    intervals.push_back(
        {start, tile, i == 0 ? 0 : start + margin, i + 1 == count ? length : start + tile - margin});
  }
  return intervals;
}

}  // namespace

Resolution ChooseResolution(const DetectionDataset& dataset, int patch_size, std::optional<int> pixels) {
  if (pixels) return AtLeast(static_cast<double>(*pixels) / patch_size);
  const double small = SmallSize(dataset);
  const double finest_whole = std::ranges::max(kResolution.sides);
  if (small * finest_whole < kResolution.least) return AtLeast(kResolution.on_tiles / small);
  return AtLeast(std::min(finest_whole, kResolution.comfortable / small));
}

Box Tile::ToCells(const Box& in_photo) const {
  const double x = mirrored ? box.x + box.width - in_photo.x - in_photo.width : in_photo.x - box.x;
  return Box{x, in_photo.y - box.y, in_photo.width, in_photo.height}.Scaled(
      double(kCellsAcross * cols) / box.width, double(kCellsAcross * rows) / box.height);
}

Box Tile::ToPhoto(const Box& in_cells) const {
  const Box own =
      in_cells.Scaled(box.width / double(kCellsAcross * cols), box.height / double(kCellsAcross * rows));
  return {box.x + (mirrored ? box.width - own.x - own.width : own.x), box.y + own.y, own.width, own.height};
}

Tile MakeTile(const Box& box, int side) {
  const double aspect = std::min(box.width / box.height, box.height / box.width);
  const Index shorter = std::max<Index>(1, std::lround(side * std::sqrt(aspect)));
  const Index longer = Index{side} * side / shorter;
  const bool wide = box.width > box.height;
  return {.box = box,
          .core = box,
          .side = side,
          .rows = wide ? shorter : longer,
          .cols = wide ? longer : shorter};
}

std::vector<Tile> CutTiles(ImageShape photo, Resolution resolution, int patch_size) {
  const std::vector<int> levels = Levels(photo, resolution, patch_size);
  std::vector<Tile> tiles;
  for (const int zoom : levels) {
    const double count = zoom * zoom;
    const double down = std::clamp(zoom * photo.height / SizeOf(photo), 1.0, count);
    const std::vector<Interval> ys = Divide(photo.height, down, resolution.side);
    const std::vector<Interval> xs = Divide(photo.width, count / double(ys.size()), resolution.side);
    for (const Interval& y : ys) {
      for (const Interval& x : xs) {
        Tile& tile = tiles.emplace_back(MakeTile({x.start, y.start, x.length, y.length}, resolution.side));
        tile.core = {x.core_start, y.core_start, x.core_end - x.core_start, y.core_end - y.core_start};
        if (zoom != levels.back()) tile.min_size = kResolution.least_on_coarse;
        if (zoom != levels.front()) tile.max_size = kResolution.largest_on_fine;
      }
    }
  }
  return tiles;
}

int MinSideFor(ImageShape photo, Resolution resolution, int patch_size) {
  const Tile finest = CutTiles(photo, resolution, patch_size).back();
  const double scale = finest.side * patch_size / SizeOf(finest.box);
  return static_cast<int>(std::ceil(std::min(photo.width, photo.height) * std::min(1.0, scale)));
}

}  // namespace fewsight
