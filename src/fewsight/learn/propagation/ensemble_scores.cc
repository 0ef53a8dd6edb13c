#include "fewsight/learn/propagation/ensemble_scores.h"

#include <cmath>
#include <numeric>

#include "fewsight/learn/propagation/gaussian_classes.h"
#include "fewsight/math/kernel_ridge.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// Centres the rows, and returns their lengths.
std::vector<float> CentreRows(MutableView scores) {
  std::vector<float> lengths(scores.rows());
  ForEachRow(scores, [&](Index i) {
    const std::span row = scores.row(i);
    const float mean = std::reduce(row.begin(), row.end()) / static_cast<float>(row.size());
    for (float& value : row) value -= mean;
    lengths[i] = std::sqrt(std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0F));
  });
  return lengths;
}

float Mean(const std::vector<float>& values) {
  return static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) /
                            static_cast<double>(values.size()));
}

// Every row gets about length 1, but those that no label reached stay near 0.
Matrix EqualVotes(Matrix scores) {
  std::vector<float> factors = CentreRows(scores);
  const float floor = 0.01F * Mean(factors) + 1e-30F;
  for (float& factor : factors) factor = 1 / (factor + floor);
  ScaleRows(scores, factors);
  return scores;
}

// Rows get length 1 on average, so that doubtful ones count for less.
Matrix WeightedVotes(Matrix scores) {
  Scale(scores, 1 / (Mean(CentreRows(scores)) + 1e-30F));
  return scores;
}

Matrix Sum(float weight, const Matrix& scores, float other_weight, const Matrix& other) {
  Matrix sum = Matrix::Uninitialised(scores.rows(), scores.cols());
  ForEachRow(sum, [&](Index i) {
    std::ranges::transform(scores.row(i), other.row(i), sum.row(i).begin(),
                           [&](float a, float b) { return weight * a + other_weight * b; });
  });
  return sum;
}

Matrix Probabilities(Matrix log_likelihoods) {
  Softmax(log_likelihoods, 0.22F);  // Tempered, because real classes are not Gaussian.
  return log_likelihoods;
}

KernelRidge FitToLabels(MatrixView points, const Examples& examples) {
  constexpr float kSharpness = 1.3F;
  constexpr float kRidge = 0.05F;
  constexpr Index kMaxCentres = 1024;
  const Matrix labelled = Gather(points, examples.rows);
  Matrix centres = Gather(
      labelled,
      Random(0).Sample(labelled.rows(), std::max<Index>(kMaxCentres, 2 * Index{examples.class_count})));
  Matrix targets = OneHot(examples.classes, examples.class_count);
  CentreRows(targets);
  return FitKernelRidge(labelled, targets, std::move(centres), kSharpness, kRidge).model;
}

// Poisson learning (Calder et al., 2020): the labels of each class are one unit of source for it, and a sink
// for the others.
Matrix SpreadLabels(const Graph& graph, const Examples& examples, const Progress& progress) {
  const std::vector<float> counts = examples.CountByClass();
  Matrix source(graph.size(), examples.class_count);
  for (Index i = 0; i < examples.size(); ++i)
    source(examples.rows[i], examples.classes[i]) += 1 / counts[examples.classes[i]];
  CentreRows(source);
  return EqualVotes(graph.Potential(std::move(source), /*leak=*/4e-3F, /*tolerance=*/3e-3F, progress));
}

struct Regions {
  Matrix even;
  Matrix free;
};

// Spreads again, with each class's whole region as its source, which moves borders to where the graph is
// thin.
Regions Regrow(const Graph& graph, const Examples& examples, MatrixView votes, const Progress& progress) {
  std::vector<int> region = BestColumns(votes);
  for (Index i = 0; i < examples.size(); ++i) region[examples.rows[i]] = examples.classes[i];
  const std::span degrees = graph.degrees();
  std::vector<double> volumes(examples.class_count, 1e-9);
  for (Index i = 0; i < graph.size(); ++i) volumes[region[i]] += degrees[i];
  const double total = std::reduce(volumes.begin(), volumes.end());

  Matrix source = Matrix::Uninitialised(graph.size(), examples.class_count);
  ForEachRow(source, [&](Index i) {
    std::ranges::fill(source.row(i), -degrees[i]);
    source(i, region[i]) += static_cast<float>(degrees[i] * total / volumes[region[i]]);
  });
  Matrix potential = graph.Potential(std::move(source), /*leak=*/2e-2F, /*tolerance=*/4e-2F, progress);

  // A small region has a high potential, and so it grows. Scaled to be 1 inside and 0 outside, it does not.
  std::vector<double> inside(examples.class_count);
  for (Index i = 0; i < graph.size(); ++i)
    inside[region[i]] += degrees[i] * potential(i, region[i]) / volumes[region[i]];
  ColumnScaling levels;
  for (int c = 0; c < examples.class_count; ++c) {
    const double outside = -inside[c] * volumes[c] / std::max(total - volumes[c], 1e-9);
    levels.centre.push_back(static_cast<float>(outside));
    levels.factor.push_back(static_cast<float>(1 / std::max(inside[c] - outside, 1e-9)));
  }
  Matrix free = EqualVotes(levels.Apply(potential));
  return {EqualVotes(std::move(potential)), std::move(free)};
}

}  // namespace

Matrix SmoothPoints(MatrixView points, const Graph& graph) {
  Matrix smoothed = graph.Smooth(points);
  NormaliseRows(smoothed);
  return smoothed;
}

EnsembleScores ScoreByKernels(MatrixView points, MatrixView smoothed, const Examples& examples) {
  const KernelRidge on_smoothed = FitToLabels(smoothed, examples);
  EnsembleScores ensemble{.nearest_label = AssignToNearest(smoothed, on_smoothed.centres).cosine};
  ensemble.scores[kSmoothedKernel] = WeightedVotes(on_smoothed.Predict(smoothed));
  ensemble.scores[kKernel] = WeightedVotes(FitToLabels(points, examples).Predict(points));
  return ensemble;
}

void ScoreByGraphAndGaussians(MatrixView points, const Graph& graph, const Examples& examples,
                              EnsembleScores& ensemble, Progress& progress) {
  auto& scores = ensemble.scores;
  // The kernels count for more as labels grow. They also decide for islands that hold no label.
  const float mix = std::clamp(
      std::log2(static_cast<float>(examples.size()) / static_cast<float>(examples.class_count)) / 2, 0.1F,
      2.0F);
  const Matrix kernels = Sum(0.5F, scores[kKernel], 0.5F, scores[kSmoothedKernel]);
  {
    const Matrix hint = WeightedVotes(graph.Smooth(kernels));
    const auto regrow = [&](const Matrix& votes, float weight) {
      progress.Advance();
      return Regrow(graph, examples, Sum(1, votes, weight, hint), progress);
    };
    const Regions first = regrow(SpreadLabels(graph, examples, progress), mix * 0.4F);
    progress.Advance();
    scores[kEvenRegions] = regrow(first.even, mix * 0.4F).even;
    scores[kFreeRegions] = regrow(first.free, mix).free;
  }

  constexpr int kGaussianRounds = 4;
  constexpr float kAnchor = 6;  // Keeps the blobs from drifting away from the regions, in nats.
  const Matrix so_far =
      Sum(1 / (2 + mix), Sum(1, scores[kEvenRegions], 1, scores[kFreeRegions]), mix / (2 + mix), kernels);
  const Matrix scatter = CrossProduct(points, points);
  Matrix membership = OneHot(BestColumns(so_far), examples.class_count);
  Matrix likelihoods;
  for (int round = 0; round < kGaussianRounds; ++round) {
    likelihoods = GaussianLogLikelihoods(points, scatter, std::move(membership), examples);
    membership = Probabilities(Sum(1, likelihoods, kAnchor, so_far));
  }
  progress.Advance();
  scores[kGaussians] = WeightedVotes(Probabilities(std::move(likelihoods)));
  scores[kSmoothedGaussians] = WeightedVotes(graph.Smooth(membership));
}

}  // namespace fewsight
