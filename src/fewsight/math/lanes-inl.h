// Short names for Highway's vectors of floats. Kernel files include this once for each instruction set.
#if defined(FEWSIGHT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FEWSIGHT_LANES_INL_H
#undef FEWSIGHT_LANES_INL_H
#else
#define FEWSIGHT_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "fewsight/base/index.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, 16> kFloats;
inline constexpr Index kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<hn::CappedTag<float, 16>>;

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void Store(Floats values, float* to) { hn::StoreU(values, kFloats, to); }

// These touch no memory past `count` values. Missing lanes load as 0.
HWY_INLINE Floats LoadUpTo(const float* from, Index count) {
  if (count >= kLanes) return Load(from);
#if HWY_MEM_OPS_MIGHT_FAULT
  float padded[kLanes] = {};
  std::copy_n(from, count, padded);
  return Load(padded);
#else
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
#endif
}

HWY_INLINE void StoreUpTo(Floats values, float* to, Index count) {
  if (count >= kLanes) return Store(values, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  float padded[kLanes];
  Store(values, padded);
  std::copy_n(padded, count, to);
#else
  hn::BlendedStore(values, hn::FirstN(kFloats, count), kFloats, to);
#endif
}

}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
