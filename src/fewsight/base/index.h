// The one integer type for counts and positions.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace fewsight {

// Signed, so that differences are safe; std::ssize gives it.
using Index = std::ptrdiff_t;

constexpr Index CeilDiv(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index RoundUp(Index count, Index unit) { return CeilDiv(count, unit) * unit; }

// 0, 1, ... below `count`.
inline std::vector<Index> CountUpTo(Index count) {
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace fewsight
