#include "fewsight/base/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace fewsight {

float Random::Normal() {
  const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
  return static_cast<float>(radius * std::cos(2 * std::numbers::pi * Uniform()));
}

std::vector<Index> Random::Sample(Index population, Index count) {
  std::vector<Index> order = CountUpTo(population);
  count = std::min(count, population);
  for (Index i = 0; i < count; ++i) std::swap(order[i], order[i + Below(population - i)]);
  return {order.begin(), order.begin() + count};
}

}  // namespace fewsight
