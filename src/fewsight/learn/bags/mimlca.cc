#include "fewsight/learn/bags/mimlca.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/assignment.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr int kMaxSteps = 120;
constexpr double kMaxCitationWork = 3e11;  // They compare all pairs of rows, in all dimensions.

// W with W W' = (X'X)^-1. With about as many columns as rows, every assignment would be equally good, so then
// the ridge is more than rounding needs.
Matrix InverseRoot(MatrixView rows) {
  const Matrix gram = CrossProduct(rows, rows);
  const double trace = Trace(gram);
  const bool wide = rows.rows() < 2 * rows.cols();
  return WhiteningFactor(
      gram,
      1e-30 + std::max(2e-7 * trace, wide ? 0.1 * trace / double(std::min(rows.rows(), rows.cols())) : 0));
}

// tags x rows: each tag's rows, with equal weights that sum to 1.
SparseMatrix Averaging(std::span<const SparseEntry> members, Index tags, Index rows) {
  SparseMatrix means = FromEntries(tags, rows, members);
  for (Index tag = 0; tag < tags; ++tag)
    std::ranges::fill(means.ValuesOf(tag), 1 / static_cast<float>(means.ValuesOf(tag).size()));
  return means;
}

SparseMatrix Averaging(std::span<const int> labels, Index tags) {
  std::vector<SparseEntry> members;
  for (std::int32_t row = 0; row < std::ssize(labels); ++row) {
    if (labels[row] != kNoTag) members.push_back({labels[row], row, 1});
  }
  return Averaging(members, tags, std::ssize(labels));
}

// Returns the cost.
double Assign(MatrixView points, MatrixView centres, const Bag& bag, const std::map<Index, int>& given,
              std::span<int> labels) {
  const auto cost = [&](Index row, int tag) {
    return Dot(points.row(row), points.row(row)) - 2 * Dot(points.row(row), centres.row(tag)) +
           Dot(centres.row(tag), centres.row(tag));
  };
  Bag open{.tags = bag.tags};
  for (const Index row : bag.rows) {
    const auto fixed = given.find(row);
    fixed == given.end() ? open.rows.push_back(row)
                         : static_cast<void>(std::erase(open.tags, labels[row] = fixed->second));
  }
  Matrix costs(std::ssize(open.rows), std::ssize(open.tags));
  for (Index i = 0; i < costs.rows(); ++i) {
    for (Index t = 0; t < costs.cols(); ++t) costs(i, t) = cost(open.rows[i], open.tags[t]);
  }
  const std::vector<int> matched = CheapestMatching(costs);
  for (Index i = 0; i < costs.rows(); ++i)
    labels[open.rows[i]] = matched[i] < 0 ? kNoTag : open.tags[matched[i]];
  double total = 0;
  for (const Index row : bag.rows) total += labels[row] == kNoTag ? 0 : cost(row, labels[row]);
  return total;
}

// k-means within the bags' constraints, from all candidates at once, as the authors' code starts.
std::vector<int> Alternate(MatrixView points, const Bags& bags, std::vector<double>& objective,
                           Progress& progress) {
  std::vector<SparseEntry> candidates;
  for (const Bag& bag : bags.bags) {
    for (const Index row : bag.rows) {
      for (const int tag : bag.tags) candidates.push_back({tag, static_cast<std::int32_t>(row), 1});
    }
  }
  Matrix centres = Product(Averaging(candidates, bags.tag_count, points.rows()), points);
  std::vector<int> labels(points.rows(), kNoTag);
  progress.Begin("Assigning tags", 0);
  for (std::vector<int> before; std::ssize(objective) < kMaxSteps && labels != before; progress.Advance()) {
    before = labels;
    const std::vector<double> costs = ParallelMap(std::ssize(bags.bags), 64, [&](Index begin, Index end) {
      double sum = 0;
      for (Index b = begin; b < end; ++b) sum += Assign(points, centres, bags.bags[b], bags.given, labels);
      return sum;
    });
    objective.push_back(std::accumulate(costs.begin(), costs.end(), 0.0));
    centres = Product(Averaging(labels, bags.tag_count), points);
  }
  return labels;
}

// L = X+ H diag(n)^-1/2 on the rows that have a class. Both rules are linear in a row.
Tagger LearnMetric(FeatureMap map, MatrixView features, std::span<const int> labels, int tags,
                   const MimlcaOptions& options, Progress& progress) {
  std::vector<Index> rows;
  std::vector<int> classes;
  for (Index row = 0; row < features.rows(); ++row) {
    if (labels[row] == kNoTag) continue;
    rows.push_back(row);
    classes.push_back(labels[row]);
  }
  Require(!rows.empty(), "a metric needs a row that has a class");
  progress.Begin("Learning the metric", 0);
  const Matrix points = map.Apply(features, rows, 0, progress);
  const Matrix root = InverseRoot(points);
  const SparseMatrix averaging = Averaging(classes, tags);
  const Matrix means = Product(averaging, points);
  Tagger model{.map = std::move(map), .paper = true, .metric = RowProducts(Product(means, root), root)};
  for (Index tag = 0; tag < tags; ++tag)
    Scale(model.metric.Rows(tag, tag + 1), std::sqrt(static_cast<float>(averaging.ValuesOf(tag).size())));
  const Matrix centres = RowProducts(means, model.metric);
  model.weights = options.alpha ? model.metric : Product(centres, model.metric);
  for (Index tag = 0; tag < tags; ++tag) {
    const float square = Dot(centres.row(tag), centres.row(tag));
    model.offsets.push_back(averaging.ValuesOf(tag).empty() ? -1e9F : -options.alpha.value_or(0.5F) * square);
  }
  if (tags > 2 * model.metric.cols()) {
    Eigensystem system = SymmetricEigensystem(CrossProduct(model.metric, model.metric));
    for (float& value : system.values) value = std::sqrt(std::max(value, 0.0F));
    ScaleColumns(system.vectors, system.values);
    model.metric = Transposed(system.vectors);
  }

  // The paper has no confidence. Ours is how often the rule agrees with these classes.
  const std::vector<Index> sample = Random(options.seed).Sample(points.rows(), 2000);
  Matrix scores = RowProducts(Gather(points, sample), model.weights);
  std::vector<float> margins;
  std::vector<float> agrees;
  for (Index i = 0; i < scores.rows(); ++i) {
    Axpy(1, model.offsets, scores.row(i));
    const TopTwo top = FindTopTwo(scores.row(i));
    margins.push_back(std::min(top.margin, 1e3F));
    agrees.push_back(top.best == classes[sample[i]] ? 1 : 0);
  }
  const float unit =
      std::max(1e-20F, std::reduce(margins.begin(), margins.end()) / static_cast<float>(margins.size()));
  for (float& margin : margins) margin /= unit;
  model.curve = FitLogistic(margins, agrees);
  Scale(model.weights, 1 / unit);
  for (float& offset : model.offsets) offset = std::max(offset / unit, -1e9F);
  if (tags <= model.map.projection.cols()) {
    model.metric = RowProducts(model.metric, model.map.projection);
    model.map.FoldInto(model.weights);
  }
  return model;
}

}  // namespace

Tagged FitMimlca(MatrixView features, const Bags& bags, const MimlcaOptions& options, Progress& progress) {
  const CompactBags compact = Compact(bags);
  const std::vector<Index>& rows = compact.rows;
  Random random(options.seed);
  progress.Begin("Whitening", 0);
  FeatureMap map = PlainFeatureMap(features, rows, options.kernel, random, progress);
  Matrix points = map.Apply(features, rows, 0, progress);
  points = Product(points, InverseRoot(points));
  Tagged tagged;
  const std::vector<int> labels =
      Alternate(std::exchange(points, {}), compact.bags, tagged.objective, progress);
  tagged.answers = Expand({labels, std::vector<float>(rows.size(), 1)}, rows, features.rows());

  Tagger& model = tagged.model =
      LearnMetric(std::move(map), features, tagged.answers.classes, bags.tag_count, options, progress);
  model.exclusive = bags.exclusive;
  if (!bags.exclusive &&
      std::pow(rows.size(), 2) * static_cast<double>(model.metric.rows()) <= kMaxCitationWork)
    model.citations = LearnCitations(model.Transform(features, progress), bags, progress);
  ParallelFor(std::ssize(rows), 256, [&](Index begin, Index end) {
    const Matrix probabilities =
        model.Probabilities(features, std::span(rows).subspan(begin, end - begin), progress);
    for (Index i = begin; i < end; ++i) {
      const std::span own = probabilities.row(i - begin);
      if (!bags.given.contains(rows[i]))
        tagged.answers.confidence[rows[i]] = labels[i] == kNoTag ? 1 - std::ranges::max(own) : own[labels[i]];
    }
  });
  return tagged;
}

Tagger FitMlca(MatrixView features, std::span<const int> classes, int class_count,
               const MimlcaOptions& options, Progress& progress) {
  Require(std::ssize(classes) == features.rows(), "each row needs a class");
  Random random(options.seed);
  return LearnMetric(PlainFeatureMap(features, CountUpTo(features.rows()), options.kernel, random, progress),
                     features, classes, class_count, options, progress);
}

}  // namespace fewsight
