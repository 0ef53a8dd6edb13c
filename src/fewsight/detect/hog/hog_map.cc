// One cell in each lane of a vector: a row of its pixels is one 32-bit word.
#include "fewsight/detect/hog/hog_map.h"

#include <cmath>

#include "fewsight/math/kernels.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fewsight/detect/hog/hog_map.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {
namespace {

constexpr Index kBins = 18;
constexpr Index kBorder = 3;  // Of the padded planes.

// Four pixels for each lane, from x on.
HWY_INLINE void LoadPixels(const BytePlane& plane, Index y, Index x, Floats* pixels) {
  const hn::RebindToSigned<decltype(kFloats)> ints;
  const auto words = hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(&plane(y, x)));
  const auto byte = hn::Set(ints, 255);
  pixels[0] = hn::ConvertTo(kFloats, hn::And(words, byte));
  pixels[1] = hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<8>(words), byte));
  pixels[2] = hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<16>(words), byte));
  pixels[3] = hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<24>(words), byte));
}

// The gradient of the strongest channel. Bins are centred on 10, 30, ... degrees, so that mirroring only
// reorders them; level gradients go to either side in turn.
HWY_INLINE void RowGradients(const Planes& padded, Index y, Index x, Floats* sizes, Floats* bins) {
  Floats best_dx[kCell];
  Floats best_dy[kCell];
  for (Index p = 0; p < kCell; ++p) best_dx[p] = best_dy[p] = sizes[p] = Splat(0);
  for (const BytePlane& plane : padded) {
    Floats left[kCell], right[kCell], above[kCell], below[kCell];
    LoadPixels(plane, y, x - 1, left);
    LoadPixels(plane, y, x + 1, right);
    LoadPixels(plane, y - 1, x, above);
    LoadPixels(plane, y + 1, x, below);
    for (Index p = 0; p < kCell; ++p) {
      const Floats dx = hn::Sub(right[p], left[p]);
      const Floats dy = hn::Sub(below[p], above[p]);
      const Floats square = hn::MulAdd(dx, dx, hn::Mul(dy, dy));
      const auto stronger = hn::Gt(square, sizes[p]);
      best_dx[p] = hn::IfThenElse(stronger, dx, best_dx[p]);
      best_dy[p] = hn::IfThenElse(stronger, dy, best_dy[p]);
      sizes[p] = hn::Max(square, sizes[p]);
    }
  }
  for (Index p = 0; p < kCell; ++p) {
    Floats bin = Splat(0);
    for (const float tangent : {0.36397F, 0.83910F, 1.73205F, 5.67128F})
      bin = hn::Add(
          bin, hn::IfThenElseZero(hn::Gt(hn::Abs(best_dy[p]), hn::Mul(hn::Abs(best_dx[p]), Splat(tangent))),
                                  Splat(1)));
    bin = hn::IfThenElse(hn::Lt(best_dx[p], Splat(0)), hn::Sub(Splat(8), bin), bin);
    bins[p] = hn::IfThenElse(hn::Lt(best_dy[p], Splat((p + y) % 2 == 0 ? 0.5F : -0.5F)),
                             hn::Sub(Splat(17), bin), bin);
    sizes[p] = hn::Sqrt(sizes[p]);
  }
}

// The pixels between four cells' centres are shared among those. `sums` has a cell more on each side.
void HistogramsKernel(const Planes& padded, Index cols, Index rows, HogMap& sums) {
  for (Index y = 0; y <= rows; ++y) {
    for (Index x = 0; x <= cols; x += kLanes) {
      Floats sizes[kCell][kCell], bins[kCell][kCell];
      for (Index r = 0; r < kCell; ++r)
        RowGradients(padded, kBorder - 2 + kCell * y + r, kBorder - 2 + kCell * x, sizes[r], bins[r]);
      for (Index bin = 0; bin < kBins; ++bin) {
        Floats all = Splat(0), right = all, lower = all, lower_right = all;
        for (Index r = 0; r < kCell; ++r) {
          Floats row = Splat(0), row_right = row;
          for (Index p = 0; p < kCell; ++p) {
            const Floats size =
                hn::IfThenElseZero(hn::Eq(bins[r][p], Splat(static_cast<float>(bin))), sizes[r][p]);
            row = hn::Add(row, size);
            row_right = hn::MulAdd(size, Splat((static_cast<float>(p) + 0.5F) / kCell), row_right);
          }
          const Floats share = Splat((static_cast<float>(r) + 0.5F) / kCell);
          all = hn::Add(all, row);
          right = hn::Add(right, row_right);
          lower = hn::MulAdd(row, share, lower);
          lower_right = hn::MulAdd(row_right, share, lower_right);
        }
        // What goes to the right is kept apart, so that no load overlaps a store.
        float* const top = &sums.Row(y, bin)[x];
        float* const top_right = &sums.Row(y, kBins + bin)[x];
        const Floats upper_right = hn::Sub(right, lower_right);
        Store(hn::Add(Load(top), hn::Sub(hn::Sub(all, lower), upper_right)), top);
        Store(hn::Add(Load(top_right), upper_right), top_right);
        Store(hn::Sub(lower, lower_right), &sums.Row(y + 1, bin)[x]);
        Store(lower_right, &sums.Row(y + 1, kBins + bin)[x]);
      }
    }
  }
}

HWY_INLINE Floats Histogram(const HogMap& sums, Index y, Index x, Index bin) {
  return hn::Add(Load(&sums.Row(y + 1, bin)[x + 1]), Load(&sums.Row(y + 1, kBins + bin)[x]));
}

// Each cell is divided by the energy of each of the four blocks of 2 x 2 that hold it, capped, and summed.
void NormaliseKernel(const HogMap& sums, Index cols, Index rows, Index margin, bool contrast, HogMap& out) {
  Matrix energies(rows + 2, sums.cols() + 1);
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < cols; x += kLanes) {
      Floats energy = Splat(0);
      for (Index bin = 0; bin < kBins / 2; ++bin) {
        const Floats both = hn::Add(Histogram(sums, y, x, bin), Histogram(sums, y, x, bin + kBins / 2));
        energy = hn::MulAdd(both, both, energy);
      }
      Store(energy, &energies(y + 1, x + 1));
    }
    energies(y + 1, 0) = energies(y + 1, 1);
    energies(y + 1, cols + 1) = energies(y + 1, cols);
  }
  std::ranges::copy(energies.row(1), energies.row(0).begin());
  std::ranges::copy(energies.row(rows), energies.row(rows + 1).begin());
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < cols; x += kLanes) {
      const auto put = [&](Index channel, Floats value) HWY_ATTR {
        StoreUpTo(value, &out.Row(y + margin, channel)[x + margin], cols - x);
      };
      Floats gains[4], strengths[4];
      for (Index block = 0; block < 4; ++block) {
        const float* const top = &energies(y + block / 2, x + block % 2);
        const float* const bottom = top + energies.cols();
        const Floats energy =
            hn::Add(hn::Add(Load(top), Load(top + 1)), hn::Add(Load(bottom), Load(bottom + 1)));
        gains[block] = hn::Div(Splat(1), hn::Sqrt(hn::Add(energy, Splat(256))));
        strengths[block] = Splat(0);
      }
      const auto capped = [&](Floats value) HWY_ATTR {
        Floats sum = Splat(0);
        for (Index block = 0; block < 4; ++block) {
          const Floats part = hn::Min(hn::Mul(value, gains[block]), Splat(0.2F));
          sum = hn::Add(sum, part);
          strengths[block] = hn::Add(strengths[block], part);
        }
        return hn::Mul(sum, Splat(0.5F));
      };
      for (Index bin = 0; bin < kBins / 2; ++bin) {
        const Floats one = Histogram(sums, y, x, bin);
        const Floats opposite = Histogram(sums, y, x, bin + kBins / 2);
        put(bin, capped(one));
        put(bin + kBins / 2, capped(opposite));
        put(kBins + bin, capped(hn::Add(one, opposite)));
      }
      for (Index block = 0; block < 4; ++block) put(27 + block, hn::Mul(strengths[block], Splat(0.118F)));
      if (contrast)
        put(kGradientChannels, hn::Mul(hn::Sqrt(hn::Sqrt(Load(&energies(y + 1, x + 1)))), Splat(0.025F)));
    }
  }
}

// Each quarter of a cell adds its colour, squashed, and its share in each of the palette's.
void ColoursKernel(const Planes& padded, Index cols, Index rows, const Palette& palette, MatrixView opponents,
                   Index margin, HogMap& out) {
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < cols; x += kLanes) {
      Floats sums[3 + kPaletteColours];
      for (Floats& sum : sums) sum = Splat(0);
      for (Index half = 0; half < 2; ++half) {
        Floats colours[2][3] = {{Splat(0), Splat(0), Splat(0)}, {Splat(0), Splat(0), Splat(0)}};
        for (Index channel = 0; channel < 3; ++channel) {
          Floats upper[kCell], lower[kCell];
          LoadPixels(padded[channel], kBorder + kCell * y + 2 * half, kBorder + kCell * x, upper);
          LoadPixels(padded[channel], kBorder + kCell * y + 2 * half + 1, kBorder + kCell * x, lower);
          for (Index side = 0; side < 2; ++side) {
            const Floats sum = hn::Add(hn::Add(upper[2 * side], upper[2 * side + 1]),
                                       hn::Add(lower[2 * side], lower[2 * side + 1]));
            for (Index axis = 0; axis < 3; ++axis)
              colours[side][axis] = hn::MulAdd(sum, Splat(opponents(axis, channel) / 4), colours[side][axis]);
          }
        }
        for (const auto& colour : colours) {
          for (Index axis = 0; axis < 3; ++axis) {
            const Floats z = hn::Mul(hn::Sub(colour[axis], Splat(palette(0, axis))), Splat(palette(1, axis)));
            sums[axis] = hn::MulAdd(hn::Mul(z, Splat(0.1F)),
                                    hn::ApproximateReciprocalSqrt(hn::MulAdd(z, z, Splat(1))), sums[axis]);
          }
          Floats shares[kPaletteColours];
          Floats nearest = Splat(HUGE_VALF);
          for (Index c = 0; c < kPaletteColours; ++c) {
            shares[c] = Splat(0);
            for (Index axis = 0; axis < 3; ++axis) {
              const Floats gap = hn::Sub(colour[axis], Splat(palette(3 + c, axis)));
              shares[c] = hn::MulAdd(gap, gap, shares[c]);
            }
            nearest = hn::Min(nearest, shares[c]);
          }
          Floats total = Splat(0);
          for (Floats& share : shares) {
            share =
                hn::Max(hn::MulAdd(hn::Sub(share, nearest), Splat(palette(2, 0) / 8), Splat(1)), Splat(0));
            for (int squaring = 0; squaring < 3; ++squaring)
              share = hn::Mul(share, share);  // Close to the exponential.
            total = hn::Add(total, share);
          }
          const Floats gain = hn::Div(Splat(0.125F), total);
          for (Index c = 0; c < kPaletteColours; ++c) sums[3 + c] = hn::MulAdd(shares[c], gain, sums[3 + c]);
        }
      }
      for (Index c = 0; c < 3 + kPaletteColours; ++c)
        StoreUpTo(sums[c], &out.Row(y + margin, kGradientChannels + 1 + c)[x + margin], cols - x);
    }
  }
}

}  // namespace
}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {
namespace {

HWY_EXPORT(HistogramsKernel);
HWY_EXPORT(NormaliseKernel);
HWY_EXPORT(ColoursKernel);

// From red, green and blue to about the sizes of L / 2, a and b of CIELAB.
constexpr float kOpponentValues[] = {0.15F, 0.295F, 0.055F, 0.4F, -0.55F, 0.15F, 0.2F, 0.3F, -0.5F};
const MatrixView kOpponents(kOpponentValues, 3, 3);

// With the border repeated, and room for whole vectors on the right.
BytePlane Pad(const BytePlane& plane, Index cols) {
  constexpr Index kBorder = 3;
  BytePlane padded = BytePlane::Uninitialised(plane.rows() + 2 * kBorder, kCell * cols + 2 * kBorder);
  for (Index y = 0; y < padded.rows(); ++y) {
    const std::span from = plane.row(std::clamp<Index>(y - kBorder, 0, plane.rows() - 1));
    const std::span to = padded.row(y);
    std::fill(std::ranges::copy(from, std::fill_n(to.begin(), kBorder, from.front())).out, to.end(),
              from.back());
  }
  return padded;
}

}  // namespace

Palette LearnPalette(std::span<const Planes> samples, Random& random) {
  constexpr float kLift = 600;  // On so large a sphere, cosines rank as distances do.
  Matrix colours(3000, 4, kLift);
  for (Index i = 0; i < colours.rows(); ++i) {
    const Planes& planes = samples[random.Below(std::ssize(samples))];
    const Index pixel = random.Below(std::ssize(planes[0].values()));
    const float rgb[] = {float(planes[0].data()[pixel]), float(planes[1].data()[pixel]),
                         float(planes[2].data()[pixel])};
    for (Index axis = 0; axis < 3; ++axis) colours(i, axis) = Dot(kOpponents.row(axis), rgb);
  }
  const ColumnMoments moments = MeasureColumns(colours);
  ForEachRow(colours, [&](Index i) { Axpy(-1, std::span(moments.mean).first(3), colours.row(i).first(3)); });
  NormaliseRows(colours);
  const KMeans means = FitKMeans(colours, {.clusters = kPaletteColours, .steps = 15}, random);
  const double scatter =
      std::max(0.0, 2 * kLift * kLift * (1 - means.fit / static_cast<double>(colours.rows())));
  Palette palette(kPaletteRows, 3);
  for (Index axis = 0; axis < 3; ++axis) {
    palette(0, axis) = moments.mean[axis];
    palette(1, axis) = 1 / (2 * moments.deviation[axis] + 4);
    palette(2, axis) = static_cast<float>(-1 / (2 * scatter + 4));
    for (Index c = 0; c < kPaletteColours; ++c)
      palette(3 + c, axis) = moments.mean[axis] + kLift * means.centres(c, axis) / means.centres(c, 3);
  }
  return palette;
}

HogMap ComputeHog(const Planes& planes, const Palette& palette, Index channels, Index margin) {
  const Index cols = planes[0].cols() / kCell;
  const Index rows = planes[0].rows() / kCell;
  const Index room = RoundUp(cols + 1, 16);
  const Planes padded = {Pad(planes[0], room), Pad(planes[1], room), Pad(planes[2], room)};
  HogMap sums{36, Matrix::Uninitialised((rows + 2) * 36, room + 16)};
  std::ranges::fill(sums.values.values().first(36 * sums.cols()), 0);
  // Lanes past the last cell are read, and must be finite.
  for (Index row = 0; row < sums.values.rows(); ++row)
    std::ranges::fill(sums.values.row(row).subspan(cols + 1), 0);
  HWY_DYNAMIC_DISPATCH(HistogramsKernel)(padded, cols, rows, sums);
  HogMap map{channels, Matrix((rows + 2 * margin) * channels, cols + 2 * margin)};
  HWY_DYNAMIC_DISPATCH(NormaliseKernel)(sums, cols, rows, margin, !palette.empty(), map);
  if (!palette.empty())
    HWY_DYNAMIC_DISPATCH(ColoursKernel)(padded, cols, rows, palette, kOpponents, margin, map);
  return map;
}

}  // namespace fewsight
#endif
