#include "fewsight/features/maps.h"

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fewsight/features/maps.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {

// out = the sum of weights[k] * (before[k] + after[k]). Four vectors at once hide the latency of the
// additions.
HWY_INLINE void SumPairs(std::span<const float> weights, const float* const* before,
                         const float* const* after, float* out, Index count) {
  Index x = 0;
  for (; x + 4 * kLanes <= count; x += 4 * kLanes) {
    Floats sums[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
    for (Index k = 0; k < std::ssize(weights); ++k) {
      for (Index v = 0; v < 4; ++v) {
        const Index at = x + v * kLanes;
        sums[v] = hn::MulAdd(Splat(weights[k]), hn::Add(Load(before[k] + at), Load(after[k] + at)), sums[v]);
      }
    }
    for (Index v = 0; v < 4; ++v) Store(sums[v], out + x + v * kLanes);
  }
  for (; x < count; x += kLanes) {
    Floats sum = Splat(0);
    for (Index k = 0; k < std::ssize(weights); ++k)
      sum = hn::MulAdd(Splat(weights[k]),
                       hn::Add(LoadUpTo(before[k] + x, count - x), LoadUpTo(after[k] + x, count - x)), sum);
    StoreUpTo(sum, out + x, count - x);
  }
}

void BlurKernel(MatrixView plane, std::span<const float> weights, MutableView out) {
  const Index reach = std::ssize(weights);
  const Index width = plane.cols();
  std::vector<float> padded(width + 2 * reach);
  float* const line = &padded[reach];
  BasicMatrix<const float*> sources(4, reach);
  for (Index y = 0; y < plane.rows(); ++y) {
    for (Index k = 0; k < reach; ++k) {
      sources(0, k) = plane.row(std::max<Index>(y - k, 0)).data();
      sources(1, k) = plane.row(std::min(y + k, plane.rows() - 1)).data();
      sources(2, k) = line - k;
      sources(3, k) = line + k;
    }
    SumPairs(weights, sources.row(0).data(), sources.row(1).data(), line, width);
    std::fill_n(line - reach, reach, line[0]);
    std::fill_n(line + width, reach, line[width - 1]);
    SumPairs(weights, sources.row(2).data(), sources.row(3).data(), out.row(y).data(), width);
  }
}

void GradientsKernel(MatrixView plane, float* dx, float* dy, float* length) {
  const Index width = plane.cols();
  for (Index y = 0; y < plane.rows(); ++y) {
    const float* const row = plane.row(y).data();
    const float* const above = plane.row(std::max<Index>(y - 1, 0)).data();
    const float* const below = plane.row(std::min(y + 1, plane.rows() - 1)).data();
    for (Index x = 0; x < width; x += kLanes) {
      StoreUpTo(hn::Sub(LoadUpTo(below + x, width - x), LoadUpTo(above + x, width - x)), dy + y * width + x,
                width - x);
    }
    for (Index x = 1, left = width - 2; left > 0; x += kLanes, left -= kLanes) {
      StoreUpTo(hn::Sub(LoadUpTo(row + x + 1, left), LoadUpTo(row + x - 1, left)), dx + y * width + x, left);
    }
    dx[y * width] = row[std::min<Index>(1, width - 1)] - row[0];
    dx[y * width + width - 1] = row[width - 1] - row[std::max<Index>(width - 2, 0)];
  }
  for (Index i = 0, left = width * plane.rows(); left > 0; i += kLanes, left -= kLanes) {
    const Floats x = LoadUpTo(dx + i, left);
    const Floats y = LoadUpTo(dy + i, left);
    StoreUpTo(hn::Sqrt(hn::MulAdd(x, x, hn::Mul(y, y))), length + i, left);
  }
}

void ToUnsignedAnglesKernel(float* dx, const float* dy, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    const Floats y = LoadUpTo(dy + i, count - i);
    const Floats cotangent =
        hn::Div(LoadUpTo(dx + i, count - i), hn::CopySign(hn::Max(hn::Abs(y), Splat(1e-12F)), y));
    StoreUpTo(hn::Sub(Splat(std::numbers::pi_v<float> / 2), hn::Atan(kFloats, cotangent)), dx + i, count - i);
  }
}

// A direction answers by the gradient's component along it, less what it would be one direction further on.
void DirectionMapsKernel(const float* dx, const float* dy, const float* length, Index pixels, float* out) {
  constexpr double kStep = 2 * std::numbers::pi / kDirections;
  static const auto kTable = [] {
    std::array<std::array<float, kDirectionsStride>, 2> table{};
    for (Index d = 0; d < kDirections; ++d) {
      table[0][d] = static_cast<float>(std::cos(kStep * static_cast<double>(d)));
      table[1][d] = static_cast<float>(std::sin(kStep * static_cast<double>(d)));
    }
    return table;
  }();
  const Floats next = Splat(static_cast<float>(-std::cos(kStep)));
  for (Index d = 0; d < kDirectionsStride; d += kLanes) {
    const Floats cosines = Load(&kTable[0][d]);
    const Floats sines = Load(&kTable[1][d]);
    for (Index i = 0; i < pixels; ++i) {
      const Floats along =
          hn::MulAdd(Splat(dx[i]), cosines, hn::MulAdd(Splat(dy[i]), sines, hn::Mul(Splat(length[i]), next)));
      Store(hn::Max(along, Splat(0)), out + i * kDirectionsStride + d);
    }
  }
}

void RectifyBothSignsKernel(MatrixView responses, float threshold, MutableView out) {
  const Index cols = responses.cols();
  for (Index i = 0; i < responses.rows(); ++i) {
    for (Index j = 0; j < cols; j += kLanes) {
      const Floats value = LoadUpTo(&responses(i, j), cols - j);
      StoreUpTo(hn::Max(hn::Sub(value, Splat(threshold)), Splat(0)), &out(i, j), cols - j);
      StoreUpTo(hn::Max(hn::Sub(Splat(-threshold), value), Splat(0)), &out(i, cols + j), cols - j);
    }
  }
}

void NormaliseContrastKernel(MutableView rows, float contrast) {
  const Index cols = rows.cols();
  const Floats share = Splat(1 / static_cast<float>(cols));
  for (Index i = 0; i < rows.rows(); ++i) {
    float* const row = rows.row(i).data();
    Floats sum = Splat(0);
    Floats squares = sum;
    for (Index j = 0; j < cols; j += kLanes) {
      const Floats value = LoadUpTo(row + j, cols - j);
      sum = hn::Add(sum, value);
      squares = hn::MulAdd(value, value, squares);
    }
    const Floats mean = hn::Mul(hn::SumOfLanes(kFloats, sum), share);
    const Floats variance =
        hn::Max(hn::NegMulAdd(mean, mean, hn::Mul(hn::SumOfLanes(kFloats, squares), share)), Splat(0));
    const Floats gain = hn::Div(Splat(1), hn::Sqrt(hn::Add(variance, Splat(contrast))));
    for (Index j = 0; j < cols; j += kLanes)
      StoreUpTo(hn::Mul(hn::Sub(LoadUpTo(row + j, cols - j), mean), gain), row + j, cols - j);
  }
}

}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {

HWY_EXPORT(BlurKernel);
HWY_EXPORT(GradientsKernel);
HWY_EXPORT(ToUnsignedAnglesKernel);
HWY_EXPORT(DirectionMapsKernel);
HWY_EXPORT(RectifyBothSignsKernel);
HWY_EXPORT(NormaliseContrastKernel);

void Blur(MatrixView plane, float sigma, MutableView out) {
  std::vector<float> weights = {0.5F};  // The middle is counted from both sides.
  float sum = 1;
  for (int k = 1; k <= std::lround(3.2F * sigma); ++k)
    sum += 2 * weights.emplace_back(std::exp(-static_cast<float>(k * k) / (2 * sigma * sigma)));
  for (float& weight : weights) weight /= sum;
  HWY_DYNAMIC_DISPATCH(BlurKernel)(plane, weights, out);
}

void Gradients(MatrixView plane, std::span<float> dx, std::span<float> dy, std::span<float> length) {
  HWY_DYNAMIC_DISPATCH(GradientsKernel)(plane, dx.data(), dy.data(), length.data());
}

void ToUnsignedAngles(std::span<float> dx, std::span<const float> dy) {
  HWY_DYNAMIC_DISPATCH(ToUnsignedAnglesKernel)(dx.data(), dy.data(), std::ssize(dx));
}

void DirectionMaps(std::span<const float> dx, std::span<const float> dy, std::span<const float> length,
                   float* out) {
  HWY_DYNAMIC_DISPATCH(DirectionMapsKernel)(dx.data(), dy.data(), length.data(), std::ssize(dx), out);
}

void RectifyBothSigns(MatrixView responses, float threshold, MutableView out) {
  HWY_DYNAMIC_DISPATCH(RectifyBothSignsKernel)(responses, threshold, out);
}

void NormaliseContrast(MutableView rows, float contrast) {
  HWY_DYNAMIC_DISPATCH(NormaliseContrastKernel)(rows, contrast);
}

}  // namespace fewsight
#endif
