// Order statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace fewsight {

// The value nearest to that share of the way through the sorted values; 0 of none. It reorders them.
inline float Quantile(std::span<float> values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

inline float Median(std::vector<float> values) { return Quantile(values, 0.5); }

}  // namespace fewsight
