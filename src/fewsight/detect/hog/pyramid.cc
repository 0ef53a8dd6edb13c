#include "fewsight/detect/hog/pyramid.h"

#include <cmath>

#include "fewsight/base/parallel.h"
#include "fewsight/features/curvature.h"
#include "fewsight/math/kernels.h"

namespace fewsight {
namespace {

constexpr Index kMargin = 2;  // So that an object may reach a cell beyond the photo.

// The paper gives no weights for its groups of features. A window's self-similarity is not scaled to length
// 1, which would need the pairs that were dropped.
constexpr float kCurvatureWeight = 0.5F;
constexpr float kPairWeight = 0.3F;

void ReadCells(const HogMap& cells, Index x, Index y, WindowShape shape, bool pairs, std::span<float> out) {
  float* to = out.data();
  for (Index row = y * cells.channels; row < (y + shape.rows) * cells.channels; ++row) {
    const float* const from = &cells.values(row, x);
    for (Index i = 0; i < shape.cols; ++i) *to++ = from[i];
  }
  if (!pairs) return;
  const auto at = [&](int cell, Index bin) {
    return out[(cell / shape.cols * cells.channels + kGradientChannels + bin) * shape.cols +
               cell % shape.cols];
  };
  Matrix bins(shape.cols * shape.rows, kCurvatureBins);
  for (int cell = 0; cell < bins.rows(); ++cell) {
    for (Index bin = 0; bin < kCurvatureBins; ++bin) bins(cell, bin) = at(cell, bin);
  }
  for (const auto& [a, b] : CellPairs(shape)) {
    float shared[kCurvatureBins] = {};
    AddMinima(kPairWeight, bins.row(a), bins.row(b), shared);
    *to++ = Sum(shared);
  }
}

}  // namespace

Index Channels::count() const {
  return kGradientChannels + (palette.empty() ? 0 : kColourChannels) + (curvature ? kCurvatureBins : 0);
}

HogMap Channels::Compute(const Photo& photo, const Box& box, Index cols, Index rows, Index margin) const {
  const auto pixels = [&](Index cell) {
    return box == photo.frame() ? photo.Resize(cell * cols, cell * rows)
                                : photo.Cut(box, cell * cols, cell * rows);
  };
  HogMap map = ComputeHog(pixels(kCell), palette, count(), margin);
  if (!curvature) return map;
  const Matrix bends = CurvatureCells(ToGrey(pixels(kCurvatureCell)));
  for (Index cell = 0; cell < bends.rows(); ++cell) {
    for (Index bin = 0; bin < kCurvatureBins; ++bin)
      map.Row(cell / cols + margin, kGradientChannels + bin)[cell % cols + margin] =
          kCurvatureWeight * bends(cell, bin);
  }
  return map;
}

Pyramid::Pyramid(const Photo& photo, const Channels& channels, double scale, double min_scale)
    : channels_(channels) {
  const auto [width, height, colours] = photo.shape();
  std::vector<std::pair<Index, Index>> sizes;
  for (; scale >= min_scale && std::min(width, height) * scale >= 2 * kCell;
       scale *= std::exp2(-1.0 / kLevelsPerOctave))
    sizes.emplace_back(std::lround(width * scale / kCell), std::lround(height * scale / kCell));
  levels_ = ParallelMap(std::ssize(sizes), 1, [&](Index i, Index) {
    const auto [cols, rows] = sizes[i];
    return Level{channels.Compute(photo, photo.frame(), cols, rows, kMargin),
                 photo.frame().width / double(cols), photo.frame().height / double(rows)};
  });
}

Box Pyramid::BoxOf(Window window, WindowShape shape) const {
  const Box cells{double(window.x + kContext - kMargin), double(window.y + kContext - kMargin),
                  double(shape.cols - 2 * kContext), double(shape.rows - 2 * kContext)};
  return cells.Scaled(levels_[window.level].cell_width, levels_[window.level].cell_height);
}

Window Pyramid::Nearest(int level, const Box& box, WindowShape shape) const {
  const Box cells = box.Scaled(1 / levels_[level].cell_width, 1 / levels_[level].cell_height);
  return {level, static_cast<int>(std::lround(cells.x + (cells.width - double(shape.cols)) / 2) + kMargin),
          static_cast<int>(std::lround(cells.y + (cells.height - double(shape.rows)) / 2) + kMargin)};
}

bool Pyramid::Fits(Window window, WindowShape shape) const {
  const HogMap& cells = levels_[window.level].cells;
  return std::min(window.x, window.y) >= 0 && window.x + shape.cols <= cells.cols() &&
         window.y + shape.rows <= cells.rows();
}

void Pyramid::Read(Window window, WindowShape shape, std::span<float> out) const {
  ReadCells(levels_[window.level].cells, window.x, window.y, shape, channels_.curvature, out);
}

void CutWindow(const Photo& photo, const Channels& channels, const Box& box, WindowShape shape,
               std::span<float> out) {
  constexpr double kAround = kContext + 1;  // The further cell is for the norms.
  const double width = box.width / static_cast<double>(shape.cols - 2 * kContext);
  const double height = box.height / static_cast<double>(shape.rows - 2 * kContext);
  const Box whole{box.x - kAround * width, box.y - kAround * height, box.width + 2 * kAround * width,
                  box.height + 2 * kAround * height};
  HogMap cells = channels.Compute(photo, whole, shape.cols + 2, shape.rows + 2, 0);
  for (Index y = 0; y < cells.rows(); ++y) {
    for (Index x = 0; x < cells.cols(); ++x) {
      const Box centre{whole.x + (double(x) + 0.5) * width, whole.y + (double(y) + 0.5) * height, 1e-3, 1e-3};
      for (Index channel = 0; channel < cells.channels && centre.Intersection(photo.frame()).area() == 0;
           ++channel)
        cells.Row(y, channel)[x] = 0;
    }
  }
  ReadCells(cells, 1, 1, shape, channels.curvature, out);
}

std::vector<std::pair<int, int>> CellPairs(WindowShape shape) {
  std::vector<int> inner;
  for (Index y = kContext; y < shape.rows - kContext; ++y) {
    for (Index x = kContext; x < shape.cols - kContext; ++x)
      inner.push_back(static_cast<int>(y * shape.cols + x));
  }
  std::vector<std::pair<int, int>> pairs;
  for (std::size_t a = 0; a < inner.size(); ++a) {
    for (std::size_t b = a + 1; b < inner.size(); ++b) pairs.emplace_back(inner[a], inner[b]);
  }
  return pairs;
}

std::vector<int> MirrorOrder(const Channels& channels, WindowShape shape) {
  std::vector<Index> twins = CountUpTo(channels.count());
  for (Index bin = 0; bin < 18; ++bin) {
    twins[bin] = (26 - bin) % 18;
    if (bin < 9) twins[18 + bin] = 26 - bin;
    if (bin < 4) twins[27 + bin] = 27 + (bin ^ 1);
    if (channels.curvature)
      twins[kGradientChannels + kBendBins + bin] = kGradientChannels + kBendBins + (26 - bin) % 18;
  }
  std::vector<int> order;
  for (Index y = 0; y < shape.rows; ++y) {
    for (const Index twin : twins) {
      for (Index x = shape.cols - 1; x >= 0; --x)
        order.push_back(static_cast<int>((y * channels.count() + twin) * shape.cols + x));
    }
  }
  if (!channels.curvature) return order;
  const std::vector<std::pair<int, int>> pairs = CellPairs(shape);
  const auto mirrored = [cols = static_cast<int>(shape.cols)](int cell) {
    return cell + cols - 1 - 2 * (cell % cols);
  };
  for (const auto& [a, b] : pairs) {
    const std::pair<int, int> twin(std::min(mirrored(a), mirrored(b)), std::max(mirrored(a), mirrored(b)));
    order.push_back(static_cast<int>(shape.CellValues(channels) +
                                     (std::ranges::lower_bound(pairs, twin) - pairs.begin())));
  }
  return order;
}

void AddIntersections(const HogMap& cells, Window first, Window second, std::span<float> out) {
  for (Index channel = kGradientChannels; channel < kGradientChannels + kCurvatureBins; ++channel)
    AddMinima(kPairWeight, cells.Row(first.y, channel).subspan(first.x),
              cells.Row(second.y, channel).subspan(second.x), out);
}

}  // namespace fewsight
