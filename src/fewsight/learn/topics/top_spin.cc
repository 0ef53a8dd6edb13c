#include "fewsight/learn/topics/top_spin.h"

#include <numeric>

namespace fewsight {

SparseMatrix UncentredComponents(const SparseMatrix& rows, Index count, Index words, std::uint64_t seed,
                                 Progress& progress) {
  const SparsePcaOptions options{
      .components = count, .formulation = {.nonzeros = words}, .centre = false, .seed = seed};
  return FitSparsePca(rows, options, progress).components;
}

Matrix Interferences(const SparseMatrix& components, const SparseMatrix& rows) {
  Matrix products = Matrix::Uninitialised(components.rows(), rows.rows());
  MultiplyBlock(components, 0, Transposed(rows), products);
  for (float& value : products.values()) value = std::abs(value);
  return products;
}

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
  const SparseMatrix found = UncentredComponents(rows, options.topics.value_or(10),
                                                 options.words.value_or(50), options.seed, progress);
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

}  // namespace fewsight
