#include "fewsight/features/words/scale_space.h"

#include <array>
#include <cmath>

#include "fewsight/features/maps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fewsight/features/words/scale_space.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {

// Appends the columns of row y at which levels[2] - levels[1] is larger or smaller than all its 26
// neighbours.
void ExtremaKernel(const MatrixView* levels, Index y, Index margin, float threshold,
                   std::vector<Index>& found) {
  const Index width = levels[0].cols();
  for (Index x = margin; x < width - margin; x += kLanes) {
    const auto difference = [&](Index level, Index shift_y, Index shift_x) HWY_ATTR {
      return hn::Sub(Load(&levels[level + 1](y + shift_y, x + shift_x)),
                     Load(&levels[level](y + shift_y, x + shift_x)));
    };
    const Floats centre = difference(1, 0, 0);
    auto alive = hn::And(hn::Gt(hn::Abs(centre), Splat(threshold)),
                         hn::FirstN(kFloats, std::min(kLanes, width - margin - x)));
    Floats highest = centre;
    Floats lowest = centre;
    for (const Index level : {1, 0, 2}) {
      if (hn::AllFalse(kFloats, alive)) break;
      for (Index i = 0; i < 9; ++i) {
        const Floats other = difference(level, i / 3 - 1, i % 3 - 1);
        highest = hn::Max(highest, other);
        lowest = hn::Min(lowest, other);
      }
      alive = hn::And(alive, hn::Eq(centre, hn::IfThenElse(hn::Gt(centre, Splat(0)), highest, lowest)));
    }
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kFloats, alive, reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1)
      found.push_back(x + static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)));
  }
}

}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {

HWY_EXPORT(ExtremaKernel);

namespace {

constexpr Index kSmallestSide = 16;
constexpr Index kMargin = 4;
constexpr Index kSparePixels = 32;  // Vectors are loaded whole, also at the end of the last level.
constexpr float kMinContrast = 0.02F / ScaleSpace::kSteps;
constexpr float kMaxElongated = 10;  // The ratio of the two curvatures.

float Sigma(float level) { return ScaleSpace::kFirstSigma * std::exp2(level / ScaleSpace::kSteps); }

// The peak of the quadratic through an extremum, with its level's offset in `sigma`. Its strength is 0 on an
// edge.
Keypoint Refine(const MatrixView* levels, Index x, Index y) {
  const auto at = [&](Index level, Index shift_y, Index shift_x) {
    return levels[level + 2](y + shift_y, x + shift_x) - levels[level + 1](y + shift_y, x + shift_x);
  };
  const float value = at(0, 0, 0);
  const float dx = (at(0, 0, 1) - at(0, 0, -1)) / 2;
  const float dy = (at(0, 1, 0) - at(0, -1, 0)) / 2;
  const float ds = (at(1, 0, 0) - at(-1, 0, 0)) / 2;
  const float xx = at(0, 0, 1) + at(0, 0, -1) - 2 * value;
  const float yy = at(0, 1, 0) + at(0, -1, 0) - 2 * value;
  const float ss = at(1, 0, 0) + at(-1, 0, 0) - 2 * value;
  const float xy = (at(0, 1, 1) - at(0, 1, -1) - at(0, -1, 1) + at(0, -1, -1)) / 4;
  const float determinant = xx * yy - xy * xy;
  if (ss == 0 ||
      (xx + yy) * (xx + yy) * kMaxElongated >= (kMaxElongated + 1) * (kMaxElongated + 1) * determinant)
    return {};
  const float shift_x = std::clamp((xy * dy - yy * dx) / determinant, -1.0F, 1.0F);
  const float shift_y = std::clamp((xy * dx - xx * dy) / determinant, -1.0F, 1.0F);
  const float up = std::clamp(-ds / ss, -0.5F, 0.5F);
  return {static_cast<float>(x) + shift_x, static_cast<float>(y) + shift_y, up,
          std::abs(value + (dx * shift_x + dy * shift_y + ds * up) / 2)};
}

}  // namespace

ScaleSpace::ScaleSpace(const Image& grey, float blur) {
  Level next{0, grey.shape.width, grey.shape.height};
  do {
    for (int i = 0; i < kLevels; ++i) {
      levels_.push_back(next);
      next.offset += RoundUp(next.width * next.height, 16);
    }
    next = {next.offset, next.width / 2, next.height / 2, next.scale / 2};
  } while (std::min(next.width, next.height) >= kSmallestSide);
  pixels_ = Matrix::Uninitialised(1, next.offset + kSparePixels);

  for (Index i = 0; i < std::ssize(levels_); ++i) {
    const Level& level = levels_[i];
    const MutableView out(pixels_.data() + level.offset, level.height, level.width);
    const auto step = static_cast<float>(i % kLevels);
    const auto added = [&](float before) { return std::sqrt(Sigma(step) * Sigma(step) - before * before); };
    if (i == 0) {
      Blur({grey.pixels.data(), level.height, level.width}, added(blur), out);
    } else if (step > 0) {
      Blur(View(levels_[i - 1]), added(Sigma(step - 1)), out);
    } else {
      const MatrixView finer = View(levels_[i - kLevels + kSteps]);
      for (Index y = 0; y < level.height; ++y) {
        for (Index x = 0; x < level.width; ++x) out(y, x) = finer(2 * y, 2 * x);
      }
    }
  }
}

std::vector<Keypoint> ScaleSpace::FindBlobs(Index max_count) const {
  std::vector<Keypoint> blobs;
  std::vector<Index> columns;
  for (std::size_t first = 0; first < levels_.size(); first += kLevels) {
    std::array<MatrixView, kLevels> views;
    for (int i = 0; i < kLevels; ++i) views[i] = View(levels_[first + i]);
    const float scale = levels_[first].scale;
    for (Index y = kMargin; y < views[0].rows() - kMargin; ++y) {
      for (int below = 0; below < kSteps; ++below) {
        columns.clear();
        HWY_DYNAMIC_DISPATCH(ExtremaKernel)(&views[below], y, kMargin, 0.8F * kMinContrast, columns);
        for (const Index x : columns) {
          const Keypoint peak = Refine(&views[below], x, y);
          if (peak.strength <= kMinContrast) continue;
          const float sigma = Sigma(static_cast<float>(below + 1) + peak.sigma);
          blobs.push_back({peak.x / scale, peak.y / scale, sigma / scale, peak.strength});
        }
      }
    }
  }
  std::ranges::stable_sort(blobs, std::greater(), &Keypoint::strength);
  blobs.resize(std::min(max_count, std::ssize(blobs)));
  return blobs;
}

const ScaleSpace::Level& ScaleSpace::Nearest(float sigma) const {
  const Index step = std::max<Index>(0, std::lround(kSteps * std::log2(sigma / kFirstSigma)));
  const Index octave = std::min((step - 1) / kSteps, std::ssize(levels_) / kLevels - 1);
  return levels_[octave * kLevels + std::min<Index>(step - octave * kSteps, kLevels - 1)];
}

}  // namespace fewsight
#endif
