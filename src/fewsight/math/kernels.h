// Inner loops on vectors, compiled for each instruction set and chosen at run time. All run on the calling
// thread.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "fewsight/math/matrix.h"

namespace fewsight {

float Dot(std::span<const float> a, std::span<const float> b);

float Sum(std::span<const float> values);
float Maximum(std::span<const float> values);  // Of at least one.

// sums += (value - others)^2 / (value + others), for values that are not negative.
void AddChiSquares(float value, std::span<const float> others, std::span<float> sums);

// sums += factor * min(a, b)
void AddMinima(float factor, std::span<const float> a, std::span<const float> b, std::span<float> sums);

// out = a b, where `a` has few rows. Unlike BLAS, it does not copy `b` first.
void MultiplyNarrow(MatrixView a, MatrixView b, MutableView out);

// to += factor * from
void Axpy(float factor, std::span<const float> from, std::span<float> to);

// values = exp(slope * values + offset)
void Exp(float slope, float offset, std::span<float> values);

// out = sqrt(|values|), with their signs. The two may be the same.
void SignedRoots(std::span<const float> values, std::span<float> out);

// Wherever values[i] > best[i]: best[i] = values[i] and owners[i] = owner.
void KeepLarger(std::span<const float> values, int owner, float* best, int* owners);

// The position of `value` among different values, or -1.
Index Find(std::span<const std::int32_t> values, std::int32_t value);

// Scales the largest value in size to 127. Zeros stay zeros.
void RoundToBytes(std::span<const float> values, std::span<std::int8_t> out);
void Widen(std::span<const std::int8_t> values, std::span<float> out);

// The first column with the largest dot product with `values`. There are at most 32, and their stride is a
// multiple of 16.
int BestColumn(const std::int8_t* values, MatrixView columns);

// Rows of a sparse matrix: row i has the entries from starts[i] to starts[i + 1].
struct SparseRows {
  std::span<const Index> starts;
  const std::int32_t* columns;
  const float* values;
};

// out = sparse * dense
void MultiplySparseRows(SparseRows sparse, MatrixView dense, MutableView out);

// The best candidates so far for one query, best first. Place 0 is a guard that nothing beats.
struct Shortlist {
  static constexpr Index kLength = 32;
  Shortlist();
  float scores[1 + kLength];
  std::int32_t items[1 + kLength];
};

// Offers the items first, first + 1, ... with their scores. Of equal scores, the earlier offer wins.
void Offer(std::span<const float> scores, std::int32_t first, Shortlist& list);

// Conjugate gradients solves this many columns at a time: a row of them is one cache line.
inline constexpr Index kPanelWidth = 16;
using PanelRow = std::array<float, kPanelWidth>;

// With column factors x and y: to = x * to + y * from, on rows of kPanelWidth. Returns the column sums of to
// * with.
PanelRow CombinePanels(const PanelRow& x, MutableView to, const PanelRow& y, MatrixView from,
                       MatrixView with);

}  // namespace fewsight
