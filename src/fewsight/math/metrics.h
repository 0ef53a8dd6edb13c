// Measures of how right answers are.
#pragma once

#include <cmath>
#include <span>
#include <utility>

#include "fewsight/base/index.h"

namespace fewsight {

struct Tally {
  Index right = 0;
  Index total = 0;

  void Add(bool is_right) {
    right += is_right ? 1 : 0;
    ++total;
  }

  double share() const { return total > 0 ? static_cast<double>(right) / static_cast<double>(total) : 0; }

  // Wilson's 95% interval for the share in the population that these are a random sample of.
  std::pair<double, double> Interval() const {
    constexpr double kZ = 1.959964;
    const auto n = static_cast<double>(total);
    const double centre = (static_cast<double>(right) + kZ * kZ / 2) / (n + kZ * kZ);
    const double half = kZ * std::sqrt(n * share() * (1 - share()) + kZ * kZ / 4) / (n + kZ * kZ);
    return {centre - half, centre + half};
  }
};

// How far two groupings of the same items agree. The first three are about pairs of items that share a group.
struct Agreement {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double adjusted_rand = 0;
  double mutual_information = 0;  // Over the mean of the two entropies.
};

// Sums over items, each with a score for every tag and some true tags (Schapire and Singer, 2000). A tag's
// rank counts all that score as much.
struct RankingScores {
  Index items = 0;
  double one_error = 0;          // Whether the best tag is wrong.
  double coverage = 0;           // The rank of the last true tag, less 1.
  double average_precision = 0;  // The share of true tags among those down to each true one.

  void Add(std::span<const float> scores, std::span<const Index> truth);
};

// An item of group -1 is a group of its own.
Agreement CompareGroupings(std::span<const int> found, std::span<const int> truth);

}  // namespace fewsight
