// Keypoints are sampled on a grid that is turned and scaled with them, one keypoint in each lane of a vector.
#include "fewsight/features/words/sift.h"

#include <array>
#include <cmath>
#include <numbers>

#include "fewsight/features/maps.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/sparse.h"

#ifndef FEWSIGHT_SIFT_TYPES
#define FEWSIGHT_SIFT_TYPES
namespace fewsight {
namespace {

constexpr Index kBatch = 16;
constexpr Index kAngles = 24;
constexpr Index kBins = 8;

// For each keypoint of a batch, its level and its frame there: one step of the grid is (cosine, sine).
struct Frames {
  const float* pixels = nullptr;
  std::array<std::int32_t, kBatch> offset, width;
  std::array<float, kBatch> x, y, cosine, sine, right, bottom;
};

}  // namespace
}  // namespace fewsight
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fewsight/features/words/sift.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {
namespace {

// Calls visit(row, column, across, down) with the gradient in each square of a grid of kSide x kSide samples.
template <Index kSide, class Visit>
HWY_INLINE void ForEachGradient(const Frames& frames, Index lane, const Visit& visit) {
  const hn::RebindToSigned<decltype(kFloats)> ints;
  const auto width = hn::LoadU(ints, &frames.width[lane]);
  const auto offset = hn::LoadU(ints, &frames.offset[lane]);
  const Floats cosine = Load(&frames.cosine[lane]);
  const Floats sine = Load(&frames.sine[lane]);
  Floats samples[2][kSide];
  for (Index row = 0; row < kSide; ++row) {
    const Floats v = Splat(static_cast<float>(row) - (kSide - 1) / 2.0F);
    Floats* const line = samples[row % 2];
    for (Index column = 0; column < kSide; ++column) {
      const Floats u = Splat(static_cast<float>(column) - (kSide - 1) / 2.0F);
      const Floats x = hn::Clamp(hn::NegMulAdd(v, sine, hn::MulAdd(u, cosine, Load(&frames.x[lane]))),
                                 Splat(0), Load(&frames.right[lane]));
      const Floats y = hn::Clamp(hn::MulAdd(v, cosine, hn::MulAdd(u, sine, Load(&frames.y[lane]))), Splat(0),
                                 Load(&frames.bottom[lane]));
      const auto left = hn::ConvertTo(ints, x);
      const auto top = hn::ConvertTo(ints, y);
      const auto between = [](Floats a, Floats b, Floats share)
                               HWY_ATTR { return hn::MulAdd(share, hn::Sub(b, a), a); };
      const auto along = [&](auto index) HWY_ATTR {
        return between(hn::GatherIndex(kFloats, frames.pixels, index),
                       hn::GatherIndex(kFloats, frames.pixels + 1, index),
                       hn::Sub(x, hn::ConvertTo(kFloats, left)));
      };
      const auto index = hn::Add(hn::Add(hn::Mul(top, width), left), offset);
      line[column] =
          between(along(index), along(hn::Add(index, width)), hn::Sub(y, hn::ConvertTo(kFloats, top)));
    }
    for (Index column = 0; row > 0 && column + 1 < kSide; ++column) {
      const Floats* const above = samples[1 - row % 2];
      const Floats falling = hn::Sub(line[column + 1], above[column]);
      const Floats rising = hn::Sub(above[column + 1], line[column]);
      visit(row - 1, column, hn::Add(falling, rising), hn::Sub(falling, rising));
    }
  }
}

// The gradient as a sum of the two nearest of the directions 0, 45, ... degrees.
HWY_INLINE void SplitIntoBins(Floats dx, Floats dy, Floats* bins) {
  for (Index quarter = 0; quarter < 4; ++quarter) {
    bins[2 * quarter] = hn::ZeroIfNegative(hn::Sub(dx, hn::Abs(dy)));
    bins[2 * quarter + 1] = hn::Mul(Splat(std::numbers::sqrt2_v<float>), hn::ZeroIfNegative(hn::Min(dx, dy)));
    const Floats before = dx;
    dx = dy;
    dy = hn::Neg(before);
  }
}

template <Index kCount>
std::array<float, kCount> Bell(float sigma) {
  std::array<float, kCount> weights{};
  for (Index i = 0; i < kCount; ++i)
    weights[i] = std::exp(-std::pow((static_cast<float>(i) - (kCount - 1) / 2.0F) / sigma, 2.0F) / 2);
  return weights;
}

// `out` is kAngles x kBatch: how much of the gradients near each keypoint points each way, smoothly.
void AnglesKernel(const Frames& frames, float* out) {
  constexpr Index kSide = 8;
  static const auto kWeights = Bell<kSide - 1>(1.5F);
  static const auto kCosines = [] {
    std::array<float, kAngles> cosines{};
    for (Index a = 0; a < kAngles; ++a)
      cosines[a] = static_cast<float>(std::cos(2 * std::numbers::pi * double(a) / kAngles));
    return cosines;
  }();
  std::fill_n(out, kAngles * kBatch, 0);
  for (Index lane = 0; lane < kBatch; lane += kLanes) {
    ForEachGradient<kSide>(frames, lane, [&](Index row, Index column, Floats dx, Floats dy) HWY_ATTR {
      const Floats floor = hn::Mul(hn::Sqrt(hn::MulAdd(dx, dx, hn::Mul(dy, dy))), Splat(-kCosines[2]));
      for (Index a = 0; a < kAngles; ++a) {
        const Floats along = hn::MulAdd(
            dx, Splat(kCosines[a]), hn::MulAdd(dy, Splat(kCosines[(a + 3 * kAngles / 4) % kAngles]), floor));
        float* const sum = out + a * kBatch + lane;
        Store(hn::MulAdd(hn::Max(along, Splat(0)), Splat(kWeights[row] * kWeights[column]), Load(sum)), sum);
      }
    });
  }
}

// `out` is 6 x 6 cells x kBins x kBatch; the outer cells only take what falls beyond the inner ones.
void CellsKernel(const Frames& frames, float* out) {
  constexpr Index kSide =
      16;  // A cell is 3 steps wide, and each gradient is shared between the nearest four.
  static const auto kWeights = Bell<kSide - 1>(6);
  std::fill_n(out, 36 * kBins * kBatch, 0);
  for (Index lane = 0; lane < kBatch; lane += kLanes) {
    ForEachGradient<kSide>(frames, lane, [&](Index row, Index column, Floats dx, Floats dy) HWY_ATTR {
      Floats bins[kBins];
      SplitIntoBins(dx, dy, bins);
      const auto share = [](Index at, Index later) {
        const float beyond = (static_cast<float>(at % 3) + 0.5F) / 3;
        return kWeights[at] * (later != 0 ? beyond : 1 - beyond);
      };
      for (Index corner = 0; corner < 4; ++corner) {
        const Floats weight = Splat(share(row, corner / 2) * share(column, corner % 2));
        float* const cell =
            out + ((row / 3 + corner / 2) * 6 + column / 3 + corner % 2) * kBins * kBatch + lane;
        for (Index bin = 0; bin < kBins; ++bin)
          Store(hn::MulAdd(weight, bins[bin], Load(cell + bin * kBatch)), cell + bin * kBatch);
      }
    });
  }
}

// `out` is height x kBins x width.
void BinMapsKernel(MatrixView dx, MatrixView dy, float* out) {
  const Index width = dx.cols();
  for (Index y = 0; y < dx.rows(); ++y) {
    for (Index x = 0; x < width; x += kLanes) {
      Floats bins[kBins];
      SplitIntoBins(LoadUpTo(&dx(y, x), width - x), LoadUpTo(&dy(y, x), width - x), bins);
      for (Index bin = 0; bin < kBins; ++bin)
        StoreUpTo(bins[bin], out + (y * kBins + bin) * width + x, width - x);
    }
  }
}

}  // namespace
}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {
namespace {

HWY_EXPORT(AnglesKernel);
HWY_EXPORT(CellsKernel);
HWY_EXPORT(BinMapsKernel);

using Histogram = std::array<float, kSiftWidth>;

struct Turned {
  Keypoint point;
  float angle = 0;
  float blur = 1;  // Of the level that it is read from, in its sigmas.
};

// Lanes to spare repeat the last keypoint.
Frames PlaceFrames(const ScaleSpace& space, std::span<const Turned> batch) {
  Frames frames{.pixels = space.pixels()};
  for (Index i = 0; i < kBatch; ++i) {
    const auto& [point, angle, blur] = batch[std::min(i, std::ssize(batch) - 1)];
    const ScaleSpace::Level& level = space.Nearest(blur * point.sigma);
    frames.offset[i] = static_cast<std::int32_t>(level.offset);
    frames.width[i] = static_cast<std::int32_t>(level.width);
    frames.x[i] = level.scale * point.x;
    frames.y[i] = level.scale * point.y;
    frames.cosine[i] = level.scale * point.sigma * std::cos(angle);
    frames.sine[i] = level.scale * point.sigma * std::sin(angle);
    frames.right[i] = static_cast<float>(level.width) - 1.01F;
    frames.bottom[i] = static_cast<float>(level.height) - 1.01F;
  }
  return frames;
}

std::vector<Turned> Orient(const ScaleSpace& space, std::span<const Keypoint> keypoints, Index max_count) {
  constexpr float kRival = 0.8F;  // Of the highest peak.
  std::vector<Turned> turned;
  for (Index first = 0; first < std::ssize(keypoints) && std::ssize(turned) < max_count; first += kBatch) {
    std::vector<Turned> batch;
    for (const Keypoint& point : keypoints.subspan(first, std::min(kBatch, std::ssize(keypoints) - first)))
      batch.push_back({point});
    float sums[kAngles][kBatch];
    HWY_DYNAMIC_DISPATCH(AnglesKernel)(PlaceFrames(space, batch), sums[0]);
    for (Index i = 0; i < std::ssize(batch); ++i) {
      float highest = 0;
      for (const auto& sum : sums) highest = std::max(highest, sum[i]);
      for (Index a = 0; a < kAngles; ++a) {
        const float here = sums[a][i];
        const float before = sums[(a + kAngles - 1) % kAngles][i];
        const float after = sums[(a + 1) % kAngles][i];
        if (here < kRival * highest || here <= before || here < after) continue;
        const float peak = static_cast<float>(a) + (before - after) / (2 * (before - 2 * here + after));
        turned.push_back({batch[i].point, peak * 2 * std::numbers::pi_v<float> / kAngles});
      }
    }
  }
  turned.resize(std::min(max_count, std::ssize(turned)));
  return turned;
}

// No bin may hold more than a fifth of the length, which tempers strong edges.
void Add(Spot spot, Histogram& histogram, bool roots, Descriptors& out) {
  const float cap = 0.2F * std::sqrt(Dot(histogram, histogram));
  for (float& value : histogram) value = std::min(value, cap);
  if (roots) SignedRoots(histogram, histogram);
  out.Add(spot, histogram);
}

// The centres are `cell` apart, from half a cell in. Each weighs the pixels up to the next ones.
SparseMatrix Triangles(Index length, Index cell) {
  SparseMatrix taps;
  for (Index centre = cell / 2; centre < length; centre += cell) {
    for (Index i = std::max<Index>(0, centre - cell + 1); i < std::min(length, centre + cell); ++i)
      taps.Add(i, static_cast<float>(cell - std::abs(i - centre)));
    taps.EndRowAsMean();
  }
  return taps;
}

// Columns of cells x (rows of cells x kBins).
Matrix PoolCells(const Image& grey, Index cell) {
  const auto [width, height, channels] = grey.shape;
  Matrix planes = Matrix::Uninitialised(4, grey.shape.area());
  const auto plane = [&](Index i) {
    return MutableView(planes.row(i).data(), grey.shape.height, grey.shape.width);
  };
  Blur({grey.pixels.data(), height, width}, static_cast<float>(cell) / 6, plane(0));
  Gradients(plane(0), planes.row(1), planes.row(2), planes.row(3));
  Matrix maps = Matrix::Uninitialised(height, kBins * width);
  HWY_DYNAMIC_DISPATCH(BinMapsKernel)(plane(1), plane(2), maps.data());
  const Matrix rows = Product(Triangles(height, cell), maps);
  return Product(Triangles(width, cell), Transposed({rows.data(), rows.rows() * kBins, width}));
}

Descriptors DescribeTurned(const ScaleSpace& space, std::span<const Turned> turned, bool roots) {
  const auto width = static_cast<float>(space.Nearest(ScaleSpace::kFirstSigma).width);
  const auto height = static_cast<float>(space.Nearest(ScaleSpace::kFirstSigma).height);
  Descriptors out{kSiftWidth};
  out.values.reserve(turned.size() * kSiftWidth);
  for (Index first = 0; first < std::ssize(turned); first += kBatch) {
    const std::span batch = turned.subspan(first, std::min(kBatch, std::ssize(turned) - first));
    alignas(64) float cells[6][6][kBins][kBatch];
    HWY_DYNAMIC_DISPATCH(CellsKernel)(PlaceFrames(space, batch), cells[0][0][0]);
    for (Index i = 0; i < std::ssize(batch); ++i) {
      Histogram histogram;
      for (Index j = 0; j < kSiftWidth; ++j)
        histogram[j] = cells[1 + j / 32][1 + j / kBins % 4][j % kBins][i];
      const Keypoint& point = batch[i].point;
      Add({(point.x + 0.5F) / width, (point.y + 0.5F) / height, 3 * point.sigma / std::max(width, height)},
          histogram, roots, out);
    }
  }
  return out;
}

}  // namespace

Descriptors DescribeKeypoints(const ScaleSpace& space, std::span<const Keypoint> keypoints, Index max_count,
                              bool roots) {
  return DescribeTurned(space, Orient(space, keypoints, max_count), roots);
}

Descriptors DescribeUpright(const ScaleSpace& space, std::span<const Keypoint> keypoints) {
  std::vector<Turned> upright;
  for (const Keypoint& point : keypoints) upright.push_back({point, 0, 0.5F});
  return DescribeTurned(space, upright, /*roots=*/true);
}

Descriptors DescribeDensely(const Image& grey) {
  constexpr Index kStep = 8;
  constexpr float kFlat = 6.0F / 255;  // The length of a histogram of differences across two pixels.
  const auto width = static_cast<float>(grey.shape.width);
  const auto height = static_cast<float>(grey.shape.height);
  Descriptors out{kSiftWidth};
  out.values.reserve(2 * grey.shape.area() / (kStep * kStep) * kSiftWidth);
  for (const Index cell : {4, 8}) {
    if (std::min(grey.shape.width, grey.shape.height) < 4 * cell) continue;
    const Matrix cells = PoolCells(grey, cell);
    for (Index y = 0; y + 4 <= cells.cols() / kBins; y += kStep / cell) {
      for (Index x = 0; x + 4 <= cells.rows(); x += kStep / cell) {
        Histogram histogram;
        for (Index i = 0; i < 4; ++i)
          std::copy_n(&cells(x + i, y * kBins), 4 * kBins, &histogram[i * 4 * kBins]);
        if (Dot(histogram, histogram) <= kFlat * kFlat) continue;
        Add({static_cast<float>((x + 2) * cell) / width, static_cast<float>((y + 2) * cell) / height,
             static_cast<float>(cell) / std::max(width, height)},
            histogram, /*roots=*/true, out);
      }
    }
  }
  return out;
}

}  // namespace fewsight
#endif
