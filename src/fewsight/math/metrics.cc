#include "fewsight/math/metrics.h"

#include <algorithm>
#include <map>

#include "fewsight/base/error.h"

namespace fewsight {

void RankingScores::Add(std::span<const float> scores, std::span<const Index> truth) {
  Index deepest = 0;
  for (const Index tag : truth) {
    const Index rank = std::ranges::count_if(scores, [&](float other) { return other >= scores[tag]; });
    const Index right =
        std::ranges::count_if(truth, [&](Index other) { return scores[other] >= scores[tag]; });
    average_precision += static_cast<double>(right) / static_cast<double>(rank * std::ssize(truth));
    deepest = std::max(deepest, rank);
  }
  coverage += static_cast<double>(deepest - 1);
  one_error += std::ranges::count(truth, std::ranges::max_element(scores) - scores.begin()) == 0 ? 1 : 0;
  ++items;
}

Agreement CompareGroupings(std::span<const int> found, std::span<const int> truth) {
  Require(found.size() == truth.size(), "two groupings must be of the same items");
  std::map<std::pair<int, int>, double> sizes[3];  // Of the groups in each, and in both.
  for (int i = 0; i < std::ssize(found); ++i) {
    const int a = found[i] < 0 ? -1 - i : found[i];
    const int b = truth[i] < 0 ? -1 - i : truth[i];
    ++sizes[0][{a, 0}];
    ++sizes[1][{b, 0}];
    ++sizes[2][{a, b}];
  }
  const auto n = static_cast<double>(found.size());
  double pairs[3] = {};
  double entropy[3] = {};
  for (int i = 0; i < 3; ++i) {
    for (const auto& [group, size] : sizes[i]) {
      pairs[i] += size * (size - 1) / 2;
      entropy[i] -= size / n * std::log(size / n);
    }
  }
  const auto ratio = [](double part, double whole) { return whole > 0 ? part / whole : 1; };
  const double by_chance = pairs[0] * pairs[1] / std::max(1.0, n * (n - 1) / 2);
  return {.precision = ratio(pairs[2], pairs[0]),
          .recall = ratio(pairs[2], pairs[1]),
          .f1 = ratio(2 * pairs[2], pairs[0] + pairs[1]),
          .adjusted_rand = ratio(pairs[2] - by_chance, (pairs[0] + pairs[1]) / 2 - by_chance),
          .mutual_information = ratio(2 * (entropy[0] + entropy[1] - entropy[2]), entropy[0] + entropy[1])};
}

}  // namespace fewsight
