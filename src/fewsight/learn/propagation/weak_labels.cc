#include "fewsight/learn/propagation/weak_labels.h"

#include "fewsight/math/product.h"

namespace fewsight {

Examples AddBags(const Pool& pool, Examples examples, std::span<const LabelledBag> bags) {
  if (bags.empty()) return examples;
  Examples all = examples;
  std::vector<Index> starts;
  for (const LabelledBag& bag : bags) {
    starts.push_back(all.size());
    for (const Index row : bag.rows) all.Add(row, bag.of_class);
  }
  const Matrix points = Gather(pool.points, pool.ToNodes(all).rows);
  const std::vector<float> counts = all.CountByClass();

  for (std::size_t b = 0; b < bags.size(); ++b) {
    const auto& [rows, of_class] = bags[b];
    const Index size = std::ssize(rows);
    // A bag's own rows vouch for each other only if nothing else can.
    const bool alone = static_cast<Index>(counts[of_class]) == size;
    std::vector<float> margins(size);
    ParallelFor(size, 64, [&](Index begin, Index end) {
      const Matrix cosines = RowProducts(points.Rows(starts[b] + begin, starts[b] + end), points);
      for (Index i = begin; i < end; ++i) {
        float nearest[2] = {-1, -1};  // Of another class, and of this one.
        for (Index j = 0; j < all.size(); ++j) {
          if (j == starts[b] + i || (!alone && j >= starts[b] && j < starts[b] + size)) continue;
          float& best = nearest[all.classes[j] == of_class ? 1 : 0];
          best = std::max(best, cosines(i - begin, j));
        }
        margins[i] = nearest[1] - nearest[0];
      }
    });
    const Index best = Largest(margins, 1)[0];
    constexpr float kClearly = 0.02F;
    for (Index i = 0; i < size; ++i) {
      if (i == best || margins[i] > kClearly) examples.Add(rows[i], of_class);
    }
  }
  return examples;
}

}  // namespace fewsight
