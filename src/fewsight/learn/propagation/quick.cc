#include "fewsight/learn/propagation/quick.h"

#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr Index kSample = 2000;
constexpr Index kVoters = 3;
constexpr Index kMaxExamples = 400;

// At most an equal share for each class.
Examples Thin(const Examples& examples) {
  std::vector<Index> taken(examples.class_count);
  Examples few{.class_count = examples.class_count};
  for (const Index i : Random(0).Sample(examples.size(), examples.size())) {
    if (taken[examples.classes[i]]++ <= kMaxExamples / examples.class_count)
      few.Add(examples.rows[i], examples.classes[i]);
  }
  return few;
}

// Sorts along the main direction, and does the same on each side of the mean. The end like `before` comes
// first.
void Arrange(MatrixView points, std::span<Index> nodes, std::span<const float> before) {
  if (nodes.size() < 3) return;
  std::vector<Index> some;
  for (std::size_t i = 0; i < nodes.size(); i += 1 + nodes.size() / 200) some.push_back(nodes[i]);
  std::vector<float> mean(points.cols());
  for (const Index node : some) Axpy(1 / static_cast<float>(some.size()), points.row(node), mean);
  std::vector<float> direction(points.row(nodes[0]).begin(), points.row(nodes[0]).end());
  for (int step = 0; step < 4; ++step) {
    std::vector<float> next(points.cols());
    const float middle = Dot(mean, direction);
    for (const Index node : some) Axpy(Dot(points.row(node), direction) - middle, points.row(node), next);
    Normalise(direction = std::move(next));
  }
  const float sign = Dot(before, direction) > Dot(mean, direction) ? -1 : 1;
  std::vector<std::pair<float, Index>> along;
  for (const Index node : nodes) along.emplace_back(sign * Dot(points.row(node), direction), node);
  std::ranges::sort(along);
  std::ranges::transform(along, nodes.begin(), &std::pair<float, Index>::second);
  const Index min_count = 1 + std::ssize(nodes) / 10;
  const Index cut = std::clamp(
      std::ranges::lower_bound(along, std::pair(sign * Dot(mean, direction), Index{0})) - along.begin(),
      min_count, std::ssize(nodes) - min_count);
  Arrange(points, nodes.first(cut), before);
  Arrange(points, nodes.subspan(cut), points.row(nodes[cut - 1]));
}

}  // namespace

QuickLearner::QuickLearner(const Pool& pool, Progress& progress) : pool_(pool) {
  if (pool.size() <= 2 * kSample) return;
  const std::vector<Index> sample = SamplePool(pool, kSample, {}, progress).row_of_node;
  const Matrix points = Gather(pool.points, sample);
  nearest_ = BasicMatrix<Index>(pool.size(), kVoters);
  progress.Begin("Preparing quick answers", pool.size());
  ParallelFor(pool.size(), 128, [&](Index begin, Index end) {
    const Matrix cosines = RowProducts(pool.points.Rows(begin, end), points);
    for (Index i = begin; i < end; ++i)
      std::ranges::transform(Largest(cosines.row(i - begin), kVoters), nearest_.row(i).begin(),
                             [&](Index place) { return sample[place]; });
    progress.Advance(end - begin);
  });
}

Propagation QuickLearner::Learn(const Examples& examples) const {
  Progress silent;
  if (nearest_.empty()) return Propagate(pool_, examples, silent);
  const Examples nodes = pool_.ToNodes(Thin(examples));
  const Propagation known = Propagate(SamplePool(pool_, kSample, nodes.rows, silent), nodes, silent);
  const auto& [classes, confidence] = known.predictions;
  const Index rows = std::ssize(pool_.node_of_row);
  Propagation all{{std::vector<int>(rows), std::vector<float>(rows)}, std::vector<float>(rows)};
  ParallelFor(rows, 4096, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const std::span voters = nearest_.row(pool_.node_of_row[row]);
      all.novelty[row] = known.novelty[voters[0]];
      for (const Index voter : voters) {
        float support = 0;
        for (const Index other : voters)
          support += classes[other] == classes[voter] ? confidence[other] / kVoters : 0;
        if (support > all.predictions.confidence[row])
          std::tie(all.predictions.classes[row], all.predictions.confidence[row]) =
              std::pair(classes[voter], support);
      }
    }
  });
  all.predictions.Overrule(examples);
  return all;
}

std::vector<Index> OrderBySimilarity(const Pool& pool) {
  std::vector<Index> nodes = CountUpTo(pool.size());
  Arrange(pool.points, nodes, pool.points.row(0));
  std::vector<Index> place(pool.size());
  for (Index i = 0; i < pool.size(); ++i) place[nodes[i]] = i;
  std::vector<Index> rows = CountUpTo(std::ssize(pool.node_of_row));
  std::ranges::stable_sort(rows, {}, [&](Index row) { return place[pool.node_of_row[row]]; });
  return rows;
}

}  // namespace fewsight
