#include "fewsight/learn/topics/top_spin.h"

#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/communities.h"

namespace fewsight {
namespace {

// The paper does not centre.
SparseMatrix Components(const SparseMatrix& rows, Index count, Index words, std::uint64_t seed,
                        Progress& progress) {
  const SparsePcaOptions options{
      .components = count, .formulation = {.nonzeros = words}, .centre = false, .seed = seed};
  return FitSparsePca(rows, options, progress).components;
}

// components x rows.
Matrix Interferences(const SparseMatrix& components, const SparseMatrix& rows) {
  Matrix products = Matrix::Uninitialised(components.rows(), rows.rows());
  MultiplyBlock(components, 0, Transposed(rows), products);
  for (float& value : products.values()) value = std::abs(value);
  return products;
}

SparseMatrix Histograms(SparseMatrix counts) {
  const TopicScorer unweighted{.paper = true, .parts = {{std::vector<float>(counts.cols, 1)}}};
  return std::move(unweighted.Prepare({.words = {std::move(counts)}})[0].sparse);
}

// |a - b| = a + b - 2 min(a, b), and only shared words have a minimum.
std::vector<Index> NearestInL1(const SparseMatrix& test, const SparseMatrix& known,
                               std::span<const float> is_used) {
  const SparseMatrix holders = Transposed(known);
  std::vector<float> closeness(known.rows());
  for (Index m = 0; m < known.rows(); ++m) closeness[m] = -known.Dot(m, is_used);
  std::vector<Index> nearest(test.rows());
  ParallelEach(test.rows(), [&](Index i) {
    std::vector<float> scores = closeness;
    test.ForEachIn(i, [&](Index word, float own) {
      if (is_used[word] != 0)
        holders.ForEachIn(word, [&](Index m, float theirs) { scores[m] += 2 * std::min(own, theirs); });
    });
    nearest[i] = Largest(scores, 1)[0];
  });
  return nearest;
}

}  // namespace

TwoMeans SplitInTwo(std::vector<float> values) {
  std::ranges::sort(values);
  const auto n = static_cast<double>(values.size());
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  TwoMeans best{values.back(), values.back()};
  double below = 0;
  double widest = 0;
  for (Index cut = 1; cut < std::ssize(values); ++cut) {
    below += values[cut - 1];
    const auto m = static_cast<double>(cut);
    const double between = m * (n - m) * std::pow(below / m - (total - below) / (n - m), 2);
    if (between <= widest || values[cut] == values[cut - 1]) continue;
    widest = between;
    best = {std::midpoint(values[cut - 1], values[cut]), static_cast<float>((total - below) / (n - m))};
  }
  return best;
}

Topics TopSpin(SparseMatrix counts, const TopicOptions& options, Progress& progress) {
  Topics topics{.model = {.paper = true, .parts = {{InverseFrequencies(counts, /*extra=*/0)}}}};
  TopicScorer& model = topics.model;
  std::vector<SparseMatrix> words(1);
  words[0] = std::move(counts);
  topics.rows = model.Prepare({.words = std::move(words)});
  const SparseMatrix& rows = topics.rows[0].sparse;
  const SparseMatrix found =
      Components(rows, options.topics.value_or(10), options.words.value_or(50), options.seed, progress);
  const Matrix interferences = Interferences(found, rows);
  TopicScorer::Part& part = model.parts[0];
  part.components.sparse.cols = rows.cols;
  for (Index topic = 0; topic < found.rows(); ++topic) {
    const auto [threshold, high] =
        SplitInTwo({interferences.row(topic).begin(), interferences.row(topic).end()});
    if (high <= threshold) continue;  // It has no items.
    part.components.sparse.Append(found, topic, topic + 1);
    part.gain.push_back(1 / high);
    model.offset.push_back(0);
    model.threshold.push_back(threshold / high);
  }
  topics.answers = model.Place(topics.rows, progress);
  return topics;
}

std::vector<Index> MatchPhotos(Predictor predictor, const PredictionTask& task, Progress& progress) {
  Require(task.known.rows() > 0 && task.known.cols == task.test.cols && task.known.cols == task.learning.cols,
          "matching needs known photos, and the same words for all");
  const SparseMatrix learning = Histograms(task.learning);
  const SparseMatrix known = Histograms(task.known);
  const SparseMatrix test = Histograms(task.test);
  SparseMatrix components;
  if (predictor == Predictor::kNys) {
    Require(std::ssize(task.categories) == learning.rows(), "each learning photo needs a category");
    const std::vector<std::vector<Index>> categories = ListMembers(task.categories);
    for (const std::vector<Index>& members : categories) {
      if (members.empty()) continue;
      const Index count = CeilDiv(task.components, std::ssize(categories));
      components.Append(Components(Gather(learning, members), count, task.words, task.seed, progress), 0,
                        count);
    }
  } else if (predictor != Predictor::kBaseline) {
    components = Components(learning, task.components, task.words, task.seed, progress);
  }
  if (predictor == Predictor::kMethod2) {
    const std::vector<int> owners = BestColumns(Interferences(components, known));
    std::vector<Index> matches;
    for (const int strongest : BestColumns(Transposed(Interferences(components, test))))
      matches.push_back(owners[strongest]);
    return matches;
  }
  std::vector<float> is_used(known.cols, predictor == Predictor::kBaseline ? 1 : 0);
  for (const Index word : components.columns) is_used[word] = 1;
  return NearestInL1(test, known, is_used);
}

}  // namespace fewsight
