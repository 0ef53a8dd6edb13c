#include "fewsight/math/assignment.h"

#include <set>

#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(AssignmentTest, EqualsTheBestOfAllPermutations) {
  for (Index shape = 0; shape < 49; ++shape) {
    const Matrix costs = Noise(shape / 7, shape % 7, shape);
    const auto total = [&](const auto& columns) {
      double sum = 0;
      for (Index i = 0; i < costs.rows(); ++i)
        sum += columns[i] >= 0 && columns[i] < costs.cols() ? costs(i, columns[i]) : 0;
      return sum;
    };
    std::vector<Index> order = CountUpTo(std::max(costs.rows(), costs.cols()));
    double best = total(order);
    while (std::ranges::next_permutation(order).found) best = std::min(best, total(order));
    const std::vector<int> found = CheapestMatching(costs);
    EXPECT_NEAR(total(found), best, 1e-5);
    std::set<int> taken(found.begin(), found.end());
    taken.erase(-1);
    EXPECT_EQ(std::ssize(taken), std::min(costs.rows(), costs.cols()));
  }
}

}  // namespace
}  // namespace fewsight
