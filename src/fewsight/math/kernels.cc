#include "fewsight/math/kernels.h"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fewsight/math/kernels.cc"
#include <hwy/foreach_target.h>
// The rest of Highway must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "fewsight/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fewsight::HWY_NAMESPACE {

float DotKernel(const float* a, const float* b, Index count) {
  Floats sum = hn::Zero(kFloats);
  Floats other = sum;
  Index i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    sum = hn::MulAdd(Load(a + i), Load(b + i), sum);
    other = hn::MulAdd(Load(a + i + kLanes), Load(b + i + kLanes), other);
  }
  for (; i < count; i += kLanes)
    sum = hn::MulAdd(LoadUpTo(a + i, count - i), LoadUpTo(b + i, count - i), sum);
  return hn::GetLane(hn::SumOfLanes(kFloats, hn::Add(sum, other)));
}

float SumKernel(const float* values, Index count) {
  Floats sum = Splat(0);
  for (Index i = 0; i < count; i += kLanes) sum = hn::Add(sum, LoadUpTo(values + i, count - i));
  return hn::GetLane(hn::SumOfLanes(kFloats, sum));
}

float MaximumKernel(const float* values, Index count) {
  Floats best = Splat(values[0]);
  for (Index i = 0; i < count; i += kLanes)
    best = hn::Max(best, hn::IfThenElse(hn::FirstN(kFloats, std::min(count - i, kLanes)),
                                        LoadUpTo(values + i, count - i), best));
  return hn::GetLane(hn::MaxOfLanes(kFloats, best));
}

void AddChiSquaresKernel(float value, const float* HWY_RESTRICT others, Index count,
                         float* HWY_RESTRICT sums) {
  for (Index i = 0; i < count; ++i)
    sums[i] += (value - others[i]) * (value - others[i]) / (value + others[i] + 1e-30F);
}

void AddMinimaKernel(float factor, const float* a, const float* b, float* sums, Index count) {
  for (Index i = 0, left = count; left > 0; i += kLanes, left -= kLanes)
    StoreUpTo(hn::MulAdd(Splat(factor), hn::Min(LoadUpTo(a + i, left), LoadUpTo(b + i, left)),
                         LoadUpTo(sums + i, left)),
              sums + i, left);
}

// The sums of a tile stay in registers. `width` is that of its last vector.
template <Index kRows, Index kVectors>
HWY_INLINE void MultiplyTile(MatrixView a, MatrixView b, MutableView out, Index width) {
  Floats sums[kRows][kVectors];
  for (auto& row : sums) {
    for (Floats& sum : row) sum = Splat(0);
  }
  for (Index k = 0; k < b.rows(); ++k) {
    Floats values[kVectors];
    for (Index v = 0; v < kVectors; ++v)
      values[v] = v + 1 < kVectors ? Load(&b(k, v * kLanes)) : LoadUpTo(&b(k, v * kLanes), width);
    for (Index r = 0; r < kRows; ++r) {
      for (Index v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(Splat(a(r, k)), values[v], sums[r][v]);
    }
  }
  for (Index r = 0; r < kRows; ++r) {
    for (Index v = 0; v < kVectors; ++v)
      StoreUpTo(sums[r][v], &out(r, v * kLanes), v + 1 < kVectors ? kLanes : width);
  }
}

template <Index kRows>
void MultiplyRows(MatrixView a, MatrixView b, MutableView out) {
  if constexpr (kRows > 1) {
    if (a.rows() < kRows) return MultiplyRows<kRows - 1>(a, b, out);
  }
  Index x = 0;
  for (; x + 2 * kLanes <= b.cols(); x += 2 * kLanes)
    MultiplyTile<kRows, 2>(a, b.Cols(x, b.cols()), out.Cols(x, b.cols()), kLanes);
  for (; x < b.cols(); x += kLanes)
    MultiplyTile<kRows, 1>(a, b.Cols(x, b.cols()), out.Cols(x, b.cols()), b.cols() - x);
}

void MultiplyNarrowKernel(MatrixView a, MatrixView b, MutableView out) {
  constexpr Index kMaxRows = kLanes == 16 ? 13 : 6;  // By the number of registers.
  const Index step = CeilDiv(a.rows(), CeilDiv(a.rows(), kMaxRows));
  for (Index row = 0; row < a.rows(); row += step)
    MultiplyRows<kMaxRows>(a.Rows(row, std::min(a.rows(), row + step)), b, out.Rows(row, a.rows()));
}

void AxpyKernel(float factor, const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    StoreUpTo(hn::MulAdd(Splat(factor), LoadUpTo(from + i, count - i), LoadUpTo(to + i, count - i)), to + i,
              count - i);
  }
}

void ExpKernel(float slope, float offset, float* values, Index count) {
  constexpr float kFloor = -60;  // Results stay clear of subnormal numbers, which are slow.
  for (Index i = 0; i < count; i += kLanes) {
    const Floats power = hn::MulAdd(Splat(slope), LoadUpTo(values + i, count - i), Splat(offset));
    StoreUpTo(hn::Exp(kFloats, hn::Max(power, Splat(kFloor))), values + i, count - i);
  }
}

void SignedRootsKernel(const float* values, float* out, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    const Floats value = LoadUpTo(values + i, count - i);
    StoreUpTo(hn::CopySignToAbs(hn::Sqrt(hn::Abs(value)), value), out + i, count - i);
  }
}

// The compiler makes vectors of this loop for each instruction set.
void KeepLargerKernel(const float* HWY_RESTRICT values, Index count, int owner, float* HWY_RESTRICT best,
                      int* HWY_RESTRICT owners) {
  for (Index i = 0; i < count; ++i) {
    owners[i] += (values[i] > best[i] ? 1 : 0) * (owner - owners[i]);
    best[i] = values[i] > best[i] ? values[i] : best[i];
  }
}

// Likewise; it has no early exit for that reason.
Index FindKernel(const std::int32_t* values, int count, std::int32_t value) {
  int position = 0;
  for (int i = 0; i < count; ++i) position |= values[i] == value ? i + 1 : 0;
  return position - 1;
}

void RoundToBytesKernel(const float* HWY_RESTRICT values, Index count, std::int8_t* HWY_RESTRICT out) {
  Floats largest = Splat(1e-30F);
  for (Index i = 0; i < count; i += kLanes)
    largest = hn::Max(largest, hn::Abs(LoadUpTo(values + i, count - i)));
  const float gain = 127 / hn::GetLane(hn::MaxOfLanes(kFloats, largest));
  for (Index i = 0; i < count; ++i)
    out[i] = static_cast<std::int8_t>(static_cast<int>(gain * values[i] + 128.5F) - 128);
}

void WidenKernel(const std::int8_t* HWY_RESTRICT values, Index count, float* HWY_RESTRICT out) {
  std::copy_n(values, count, out);
}

// Four rows at once hide the latency of the additions.
template <Index kColumns>
HWY_INLINE int BestOfColumns(const std::int8_t* values, MatrixView columns) {
  constexpr Index kVectors = kColumns / kLanes;
  constexpr Index kPiece = 128;
  Floats sums[4][kVectors];
  for (auto& row : sums) {
    for (Floats& sum : row) sum = Splat(0);
  }
  for (Index first = 0; first < columns.rows(); first += kPiece) {
    float wide[kPiece];
    const Index count = std::min(kPiece, columns.rows() - first);
    WidenKernel(values + first, count, wide);
    const auto add = [&](Index row, Floats* to) HWY_ATTR {
      for (Index v = 0; v < kVectors; ++v)
        to[v] = hn::MulAdd(Splat(wide[row]), Load(&columns(first + row, v * kLanes)), to[v]);
    };
    Index row = 0;
    for (; row + 4 <= count; row += 4) {
      for (Index r = 0; r < 4; ++r) add(row + r, sums[r]);
    }
    for (; row < count; ++row) add(row, sums[0]);
  }
  Floats best = Splat(-HUGE_VALF);
  for (Index v = 0; v < kVectors; ++v) {
    const Floats sum = hn::Add(hn::Add(sums[0][v], sums[1][v]), hn::Add(sums[2][v], sums[3][v]));
    const auto real = hn::FirstN(kFloats, std::clamp<Index>(columns.cols() - v * kLanes, 0, kLanes));
    sums[0][v] = hn::IfThenElse(real, sum, Splat(-HUGE_VALF));
    best = hn::Max(best, sums[0][v]);
  }
  best = hn::MaxOfLanes(kFloats, best);
  for (Index v = 0; v < kVectors; ++v) {
    const Index lane = hn::FindFirstTrue(kFloats, hn::Eq(sums[0][v], best));
    if (lane >= 0) return static_cast<int>(v * kLanes + lane);
  }
  return 0;
}

int BestColumnKernel(const std::int8_t* values, MatrixView columns) {
  return columns.cols() <= 16 ? BestOfColumns<16>(values, columns) : BestOfColumns<32>(values, columns);
}

// Four vectors of columns at once.
HWY_INLINE void SumWide(SparseRows sparse, Index row, const float* dense, Index stride, float* out) {
  Floats sums[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
  for (Index e = sparse.starts[row]; e < sparse.starts[row + 1]; ++e) {
    const float* const from = dense + sparse.columns[e] * stride;
    for (Index v = 0; v < 4; ++v)
      sums[v] = hn::MulAdd(Splat(sparse.values[e]), Load(from + v * kLanes), sums[v]);
  }
  for (Index v = 0; v < 4; ++v) Store(sums[v], out + v * kLanes);
}

// At most one vector of columns. Four entries at once hide the latency of the additions.
HWY_INLINE void SumNarrow(SparseRows sparse, Index row, const float* dense, Index stride, float* out,
                          Index width) {
  Floats sums[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
  Index e = sparse.starts[row];
  const Index end = sparse.starts[row + 1];
  for (; e + 4 <= end; e += 4) {
    for (Index v = 0; v < 4; ++v) {
      sums[v] = hn::MulAdd(Splat(sparse.values[e + v]),
                           LoadUpTo(dense + sparse.columns[e + v] * stride, width), sums[v]);
    }
  }
  for (; e < end; ++e) {
    sums[0] =
        hn::MulAdd(Splat(sparse.values[e]), LoadUpTo(dense + sparse.columns[e] * stride, width), sums[0]);
  }
  StoreUpTo(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])), out, width);
}

void MultiplySparseRowsKernel(SparseRows sparse, MatrixView dense, MutableView out) {
  const Index cols = out.cols();
  for (Index row = 0; row < out.rows(); ++row) {
    Index col = 0;
    for (; col + 4 * kLanes <= cols; col += 4 * kLanes)
      SumWide(sparse, row, dense.data() + col, dense.stride(), &out(row, col));
    for (; col + kLanes <= cols; col += kLanes)
      SumNarrow(sparse, row, dense.data() + col, dense.stride(), &out(row, col), kLanes);
    if (col < cols) SumNarrow(sparse, row, dense.data() + col, dense.stride(), &out(row, col), cols - col);
  }
}

// Without branches: each place keeps its entry, takes the new one, or takes the entry above it.
HWY_INLINE void Insert(float score, std::int32_t item, Shortlist& list) {
  const hn::RebindToSigned<decltype(kFloats)> ints;
  for (Index at = 1 + Shortlist::kLength - kLanes; at >= 1; at -= kLanes) {
    const Floats here = Load(list.scores + at);
    const Floats above = Load(list.scores + at - 1);
    const auto keeps = hn::RebindMask(ints, hn::Ge(here, Splat(score)));
    const auto takes_new = hn::RebindMask(ints, hn::Ge(above, Splat(score)));
    const auto moved = hn::IfThenElse(takes_new, hn::Set(ints, item), hn::LoadU(ints, list.items + at - 1));
    hn::StoreU(hn::IfThenElse(keeps, hn::LoadU(ints, list.items + at), moved), ints, list.items + at);
    Store(hn::Max(here, hn::Min(above, Splat(score))), list.scores + at);
  }
}

void OfferKernel(const float* scores, Index count, std::int32_t first, Shortlist& list) {
  for (Index i = 0; i < count; i += kLanes) {
    const auto better = hn::Gt(LoadUpTo(scores + i, count - i), Splat(list.scores[Shortlist::kLength]));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kFloats, hn::And(better, hn::FirstN(kFloats, std::min(count - i, kLanes))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) {
      const Index at = i + static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits));
      Insert(scores[at], first + static_cast<std::int32_t>(at), list);
    }
  }
}

PanelRow CombinePanelsKernel(const PanelRow& x, MutableView to, const PanelRow& y, MatrixView from,
                             MatrixView with) {
  PanelRow sums{};
  for (Index col = 0; col < kPanelWidth; col += kLanes) {
    const Floats keep = Load(&x[col]);
    const Floats add = Load(&y[col]);
    Floats sum = Splat(0);
    for (Index row = 0; row < to.rows(); ++row) {
      const Floats value = hn::MulAdd(keep, Load(&to(row, col)), hn::Mul(add, Load(&from(row, col))));
      Store(value, &to(row, col));
      sum = hn::MulAdd(value, Load(&with(row, col)), sum);
    }
    Store(sum, &sums[col]);
  }
  return sums;
}

}  // namespace fewsight::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewsight {

HWY_EXPORT(DotKernel);
HWY_EXPORT(SumKernel);
HWY_EXPORT(MaximumKernel);
HWY_EXPORT(AddChiSquaresKernel);
HWY_EXPORT(AddMinimaKernel);
HWY_EXPORT(MultiplyNarrowKernel);
HWY_EXPORT(AxpyKernel);
HWY_EXPORT(ExpKernel);
HWY_EXPORT(MultiplySparseRowsKernel);
HWY_EXPORT(SignedRootsKernel);
HWY_EXPORT(KeepLargerKernel);
HWY_EXPORT(FindKernel);
HWY_EXPORT(RoundToBytesKernel);
HWY_EXPORT(WidenKernel);
HWY_EXPORT(BestColumnKernel);
HWY_EXPORT(OfferKernel);
HWY_EXPORT(CombinePanelsKernel);

float Dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(DotKernel)(a.data(), b.data(), std::ssize(a));
}

float Sum(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(SumKernel)(values.data(), std::ssize(values));
}

float Maximum(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(MaximumKernel)(values.data(), std::ssize(values));
}

void AddChiSquares(float value, std::span<const float> others, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(AddChiSquaresKernel)(value, others.data(), std::ssize(others), sums.data());
}

void AddMinima(float factor, std::span<const float> a, std::span<const float> b, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(AddMinimaKernel)(factor, a.data(), b.data(), sums.data(), std::ssize(sums));
}

void MultiplyNarrow(MatrixView a, MatrixView b, MutableView out) {
  HWY_DYNAMIC_DISPATCH(MultiplyNarrowKernel)(a, b, out);
}

void Axpy(float factor, std::span<const float> from, std::span<float> to) {
  HWY_DYNAMIC_DISPATCH(AxpyKernel)(factor, from.data(), to.data(), std::ssize(to));
}

void Exp(float slope, float offset, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(ExpKernel)(slope, offset, values.data(), std::ssize(values));
}

void SignedRoots(std::span<const float> values, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(SignedRootsKernel)(values.data(), out.data(), std::ssize(values));
}

void KeepLarger(std::span<const float> values, int owner, float* best, int* owners) {
  HWY_DYNAMIC_DISPATCH(KeepLargerKernel)(values.data(), std::ssize(values), owner, best, owners);
}

Index Find(std::span<const std::int32_t> values, std::int32_t value) {
  return HWY_DYNAMIC_DISPATCH(FindKernel)(values.data(), static_cast<int>(values.size()), value);
}

void RoundToBytes(std::span<const float> values, std::span<std::int8_t> out) {
  HWY_DYNAMIC_DISPATCH(RoundToBytesKernel)(values.data(), std::ssize(values), out.data());
}

void Widen(std::span<const std::int8_t> values, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(WidenKernel)(values.data(), std::ssize(values), out.data());
}

int BestColumn(const std::int8_t* values, MatrixView columns) {
  return HWY_DYNAMIC_DISPATCH(BestColumnKernel)(values, columns);
}

void MultiplySparseRows(SparseRows sparse, MatrixView dense, MutableView out) {
  HWY_DYNAMIC_DISPATCH(MultiplySparseRowsKernel)(sparse, dense, out);
}

Shortlist::Shortlist() {
  std::ranges::fill(scores, -std::numeric_limits<float>::infinity());
  std::ranges::fill(items, -1);
  scores[0] = std::numeric_limits<float>::infinity();
}

void Offer(std::span<const float> scores, std::int32_t first, Shortlist& list) {
  HWY_DYNAMIC_DISPATCH(OfferKernel)(scores.data(), std::ssize(scores), first, list);
}

PanelRow CombinePanels(const PanelRow& x, MutableView to, const PanelRow& y, MatrixView from,
                       MatrixView with) {
  return HWY_DYNAMIC_DISPATCH(CombinePanelsKernel)(x, to, y, from, with);
}

}  // namespace fewsight
#endif
