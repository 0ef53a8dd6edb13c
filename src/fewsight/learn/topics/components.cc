#include "fewsight/learn/topics/components.h"

#include <cmath>

#include "fewsight/learn/topics/parameters.h"
#include "fewsight/math/quantile.h"
#include "fewsight/math/sparse_pca.h"

namespace fewsight {
namespace {

constexpr Index kFolds = 4;
constexpr Index kOutsiders = 256;

// Makes components, on one thread. Its time depends on the members' words, not on the vocabulary.
class Maker {
 public:
  Maker(const Channel& rows, std::span<const float> mean, Index words)
      : rows_(rows), mean_(mean), words_(words), sum_(rows.cols()), holders_(rows.cols()) {}

  // One step of alternating maximisation from all members alike, on the rows less the collection's mean. A
  // word must be in two members.
  Channel Make(std::span<const Index> members) {
    std::vector<Index> used;
    for (const Index i : members) {
      rows_.AddRowTo(i, 1 / static_cast<float>(members.size()), sum_);
      for (Index e = 0; !rows_.is_dense() && e < std::ssize(rows_.sparse.ColumnsOf(i)); ++e) {
        if (const Index word = rows_.sparse.ColumnsOf(i)[e]; holders_[word]++ == 0) used.push_back(word);
      }
    }
    if (rows_.is_dense()) {
      Channel component{Matrix(AsRow(sum_))};
      Normalise(component.dense.row(0));
      std::ranges::fill(sum_, 0);
      return component;
    }
    std::ranges::sort(used);
    std::vector<float> excess;
    for (const Index word : used) {
      const bool shared = std::exchange(holders_[word], 0) >= std::min<Index>(2, std::ssize(members));
      const float more = std::exchange(sum_[word], 0.0F) - mean_[word];
      excess.push_back(shared ? more : 0);
    }
    Channel component{.sparse = BestLoadings(excess, {.nonzeros = words_, .non_negative = true})};
    for (std::int32_t& column : component.sparse.columns) column = static_cast<std::int32_t>(used[column]);
    component.sparse.cols = rows_.cols();
    return component;
  }

 private:
  const Channel& rows_;
  std::span<const float> mean_;
  Index words_;
  std::vector<float> sum_;
  std::vector<Index> holders_;
};

// Also notes each member's dot product with a component of the other folds.
Channel MakeAll(const Channel& rows, std::span<const Group> groups, Index words, std::span<float> held_out) {
  // Nothing sets the only subject of a collection apart from the mean.
  const bool whole = groups.size() == 1 && 2 * std::ssize(groups[0].members) > rows.rows();
  const std::vector<float> mean = whole ? std::vector<float>(rows.cols()) : rows.Mean();
  std::vector<Matrix> dense(groups.size());
  std::vector<SparseMatrix> sparse(groups.size());
  ParallelFor(std::ssize(groups), CeilDiv(std::ssize(groups) + 1, 64), [&](Index begin, Index end) {
    Maker maker(rows, mean, words);
    std::vector<float> spread(rows.cols());
    for (Index topic = begin; topic < end; ++topic) {
      const std::vector<Index>& members = groups[topic].members;
      for (Index fold = 0; fold < std::min(kFolds, std::ssize(members)); ++fold) {
        std::vector<Index> others;
        for (Index m = 0; m < std::ssize(members); ++m) {
          if (m % kFolds != fold || members.size() == 1) others.push_back(members[m]);
        }
        const Channel component = maker.Make(others);
        component.AddRowTo(0, 1, spread);
        for (Index m = fold; m < std::ssize(members); m += kFolds)
          held_out[members[m]] = rows.Dot(members[m], spread);
        component.AddRowTo(0, -1, spread);
      }
      Channel component = maker.Make(members);
      dense[topic] = std::move(component.dense);
      sparse[topic] = std::move(component.sparse);
    }
  });
  if (rows.is_dense()) return {groups.empty() ? Matrix(0, rows.cols()) : Stack(dense)};
  Channel components{.sparse = Stack(sparse)};
  components.sparse.cols = rows.cols();
  return components;
}

}  // namespace

std::vector<float> FitComponents(std::span<const Channel> rows, std::span<const float> weights,
                                 std::span<const Group> groups, Index words, Random& random,
                                 TopicScorer& scorer) {
  const Index n = rows[0].rows();
  const Index topics = std::ssize(groups);
  const std::vector<int> labels = LabelsOf(groups, n);
  const std::vector<Index> sample = random.Sample(n, kOutsiders);
  // The middle and the spread of a topic's outsiders. The upper side, because most may have none of its
  // words.
  const auto outside = [&](MatrixView seen, Index topic) {
    std::vector<float> values;
    for (Index s = 0; s < seen.rows(); ++s) {
      if (labels[sample[s]] != topic) values.push_back(seen(s, topic));
    }
    const float middle = Quantile(values, 0.5);
    return std::pair(middle, (Quantile(values, 0.9) - middle) / 1.2816F);
  };
  const auto inside = [&](std::span<const float> values, Index topic) {
    std::vector<float> own;
    for (const Index i : groups[topic].members) own.push_back(values[i]);
    return own;
  };

  std::vector<float> of_members(n);
  Matrix of_sample(std::ssize(sample), topics);
  for (std::size_t p = 0; p < rows.size(); ++p) {
    TopicScorer::Part& part = scorer.parts[p];
    std::vector<float> held_out(n);
    part.components = MakeAll(rows[p], groups, words, held_out);
    Matrix seen = Matrix::Uninitialised(std::ssize(sample), topics);
    Targets(part.components).Products(Gather(rows[p], sample), 0, seen);
    // Each part counts by how far it sets the members apart, over its noise.
    for (Index topic = 0; topic < topics; ++topic) {
      const auto [middle, spread] = outside(seen, topic);
      const float lead = std::max(0.0F, Median(inside(held_out, topic)) - middle);
      part.gain.push_back(weights[p] / std::max({spread, 0.15F * lead, 1e-3F}));
      for (const Index i : groups[topic].members) of_members[i] += part.gain[topic] * held_out[i];
    }
    ScaleColumns(seen, part.gain);
    AddScaled(of_sample, 1, seen);
  }

  for (Index topic = 0; topic < topics; ++topic) {
    const auto [middle, spread] = outside(of_sample, topic);
    std::vector<float> own = inside(of_members, topic);
    const float lead = std::max({Quantile(own, 0.5) - middle, spread, 1e-3F});
    for (TopicScorer::Part& part : scorer.parts) part.gain[topic] /= lead;
    for (const Index i : groups[topic].members) of_members[i] = (of_members[i] - middle) / lead;
    scorer.offset.push_back(-middle / lead);

    const float weaker = (Quantile(own, 0.1) - middle) / lead;
    scorer.threshold.push_back(
        std::clamp(std::clamp(kMembership.noise_multiple * spread / lead,
                              std::min(kMembership.of_weak_members * weaker, weaker), weaker),
                   kMembership.min_threshold, kMembership.max_threshold));
  }
  return of_members;
}

}  // namespace fewsight
