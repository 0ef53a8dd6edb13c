#include "fewsight/learn/pool/opinions.h"

#include <cmath>
#include <numeric>

#include "fewsight/learn/pool/blobs.h"
#include "fewsight/math/kernel_ridge.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/product.h"
#include "fewsight/learn/tune.h"

namespace fewsight {
namespace {

constexpr int kStages = 8;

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
  return static_cast<float>(std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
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
    std::ranges::transform(scores.row(i), other.row(i), sum.row(i).begin(), [&](float a, float b) { return weight * a + other_weight * b; });
  });
  return sum;
}

Matrix Probabilities(Matrix log_likelihoods) {
  Softmax(log_likelihoods, Tune("temp", 0.35F));  // Tempered, because real classes are not Gaussian.
  return log_likelihoods;
}

struct KernelOpinion {
  Matrix scores;
  std::vector<float> nearest_label;
  // Over the labels that are not alone in their class, each left out in turn:
  float tested = 0;
  float errors = 0;
  float support = 0;  // The sum of the cosines between the vote and the truth.
};

KernelOpinion AskKernel(MatrixView points, const Examples& examples, float ridge, std::uint64_t seed) {
  constexpr Index kMostCentres = 1024;
  const Matrix labelled = Gather(points, examples.rows);
  Matrix targets = OneHot(examples.classes, examples.class_count);
  const std::vector<float> target_lengths = CentreRows(targets);
  Matrix centres = Gather(labelled, Random(seed).Sample(labelled.rows(), std::max<Index>(kMostCentres, 2 * examples.class_count)));
  KernelRidgeFit fit = FitKernelRidge(labelled, targets, std::move(centres), Tune("gamma", 1.3), ridge);

  KernelOpinion opinion{WeightedVotes(fit.model.Predict(points)), AssignToNearest(points, fit.model.centres).cosine};
  const std::vector<float> counts = examples.CountByClass();
  NormaliseRows(fit.left_out);
  for (Index i = 0; i < examples.size(); ++i) {
    if (counts[examples.classes[i]] < 2) continue;
    ++opinion.tested;
    opinion.errors += FindTopTwo(fit.left_out.row(i)).best != examples.classes[i] ? 1 : 0;
    opinion.support += Dot(fit.left_out.row(i), targets.row(i)) / target_lengths[i];
  }
  return opinion;
}

// Poisson learning (Calder et al., 2020): each label is a source of its class and a sink of the others.
Matrix SpreadLabels(const Pool& pool, const Examples& examples, const Progress& progress) {
  const std::vector<float> counts = examples.CountByClass();
  Matrix source(pool.size(), examples.class_count);
  const float bal = Tune("bal", 1);
  std::vector<float> weights(counts.size());
  float total = 0;
  for (std::size_t c = 0; c < counts.size(); ++c) total += counts[c] * (weights[c] = std::pow(counts[c], -bal));
  for (Index i = 0; i < examples.size(); ++i) {
    for (int c = 0; c < examples.class_count; ++c) {
      source(examples.rows[i], c) += weights[examples.classes[i]] * ((c == examples.classes[i] ? 1.0F : 0.0F) - weights[c] * counts[c] / total);
    }
  }
  return EqualVotes(pool.graph.Potential(std::move(source), Tune("leak", 4e-3F), Tune("tol0", 3e-3F), progress));
}

struct Regions {
  Matrix even;
  Matrix free;
};

// Spreads again, with each class's whole region as its source, which moves borders to where the graph is thin.
Regions Regrow(const Pool& pool, const Examples& examples, MatrixView votes, const Progress& progress) {
  std::vector<int> region = BestColumns(votes);
  for (Index i = 0; i < examples.size(); ++i) region[examples.rows[i]] = examples.classes[i];
  const std::span degrees = pool.graph.degrees();
  std::vector<double> volumes(examples.class_count, 1e-9);
  for (Index i = 0; i < pool.size(); ++i) volumes[region[i]] += degrees[i];
  const double total = std::reduce(volumes.begin(), volumes.end());

  Matrix source = Matrix::Uninitialised(pool.size(), examples.class_count);
  ForEachRow(source, [&](Index i) {
    std::ranges::fill(source.row(i), -degrees[i]);
    source(i, region[i]) += static_cast<float>(degrees[i] * total / volumes[region[i]]);
  });
  Matrix potential = pool.graph.Potential(std::move(source), Tune("leak2", 1e-2F), Tune("tol1", 4e-2F), progress);

  // A small region has a high potential, and so it grows. Scaled to be 1 inside and 0 outside, it does not.
  std::vector<double> inside(examples.class_count);
  for (Index i = 0; i < pool.size(); ++i) inside[region[i]] += degrees[i] * potential(i, region[i]) / volumes[region[i]];
  ColumnScaling levels;
  for (int c = 0; c < examples.class_count; ++c) {
    const double outside = -inside[c] * volumes[c] / std::max(total - volumes[c], 1e-9);
    levels.centre.push_back(static_cast<float>(outside));
    levels.factor.push_back(static_cast<float>(1 / std::max(inside[c] - outside, 1e-9)));
  }
  Matrix free = EqualVotes(levels.Apply(potential));
  return {EqualVotes(std::move(potential)), std::move(free)};
}

// The standard deviation of the logarithms of the counts.
float Unevenness(std::vector<float> counts) {
  const float floor = 0.02F * Mean(counts);
  for (float& count : counts) count = std::log(count + floor);
  return MeasureColumns({counts.data(), std::ssize(counts), 1}).deviation[0];
}

float Log2(double value) { return static_cast<float>(std::log2(value)); }

std::array<float, kClueCount> ReadClues(const Pool& pool, const Examples& examples, const Opinions& opinions,
                                        const KernelOpinion& plain, const KernelOpinion& smoothed) {
  const std::vector<int> blobs = BestColumns(opinions.scores[kBlobs]);
  const std::vector<int> kernel = BestColumns(opinions.scores[kKernel]);
  const Examples regions{.classes = BestColumns(opinions.scores[kFreeRegions]), .class_count = examples.class_count};
  const double cut = pool.graph.CutShare(regions.classes) + 0.01;
  const double disagreement = std::transform_reduce(blobs.begin(), blobs.end(), kernel.begin(), 0.0, std::plus(), std::not_equal_to()) /
                              static_cast<double>(pool.size());
  const double classes = examples.class_count;
  constexpr float kDoubt = 6;  // What few labels say is mixed with this many imagined ones that say nothing.

  std::array<float, kClueCount> clues{};
  clues[kConstant] = 1;
  clues[kLabelsPerClass] = Log2(static_cast<double>(examples.size()) / classes) / 2 - 1;
  clues[kNodesPerClass] = std::min(Log2(static_cast<double>(pool.size()) / classes) / 2 - 3.5F, 1.5F);
  clues[kClassCount] = std::min(Log2(classes) / 2 - 1.5F, 1.0F);
  clues[kRegionCut] = Log2(cut) / 2 + 2;
  clues[kBlobCut] = Log2((pool.graph.CutShare(blobs) + 0.01) / cut);
  clues[kUnevenRegions] = 2 * Unevenness(regions.CountByClass()) - 0.5F;
  clues[kUnevenLabels] = 2 * Unevenness(examples.CountByClass());
  clues[kSmoothingHelps] = 10 * (smoothed.support - plain.support) / (plain.tested + kDoubt);
  clues[kLeftOutErrors] = Log2(0.01 + (std::min(plain.errors, smoothed.errors) + kDoubt * disagreement) / (plain.tested + kDoubt)) / 2 + 1.5F;
  clues[kDisagreement] = Log2(0.01 + disagreement) / 2 + 1.5F;
  for (float& clue : clues) clue = std::clamp(clue, -2.0F, 2.0F);
  return clues;
}

}  // namespace

Opinions GatherOpinions(const Pool& pool, const Examples& examples, Progress& progress) {
  progress.Begin("Spreading the labels", kStages);
  Opinions opinions;
  auto& scores = opinions.scores;
  KernelOpinion plain = AskKernel(pool.points, examples, Tune("ridgeP", 0.05F), pool.seed);
  KernelOpinion smoothed = [&] {
    Matrix points = pool.graph.Smooth(pool.points);
    NormaliseRows(points);
    return AskKernel(points, examples, Tune("ridgeS", 0.1F), pool.seed);
  }();
  scores[kKernel] = std::move(plain.scores);
  scores[kSmoothedKernel] = std::move(smoothed.scores);
  opinions.nearest_label = std::move(smoothed.nearest_label);
  progress.Advance(2);

  // The kernels count for more as labels grow. They also decide for islands that hold no label.
  const float trust = std::clamp(Log2(static_cast<double>(examples.size()) / examples.class_count) / 2, 0.1F, 2.0F);
  const Matrix kernels = Sum(0.5F, scores[kKernel], 0.5F, scores[kSmoothedKernel]);
  const Matrix hint = WeightedVotes(pool.graph.Smooth(kernels));
  const auto regrow = [&](const Matrix& votes, float weight) {
    progress.Advance();
    return Regrow(pool, examples, Sum(1, votes, weight, hint), progress);
  };
  const Regions first = regrow(SpreadLabels(pool, examples, progress), trust * Tune("t0", 0.4));
  progress.Advance();
  scores[kEvenRegions] = regrow(first.even, trust * Tune("t1", 0.4)).even;
  scores[kFreeRegions] = regrow(first.free, trust * Tune("t2", 1)).free;

  const Matrix so_far = Sum(1 / (2 + trust), Sum(1, scores[kEvenRegions], 1, scores[kFreeRegions]), trust / (2 + trust), kernels);
  const Matrix scatter = CrossProduct(pool.points, pool.points);
  Matrix membership = OneHot(BestColumns(so_far), examples.class_count);
  Matrix likelihoods;
  for (int round = 0; round < Tune("rounds", 4); ++round) {
    likelihoods = BlobLogLikelihoods(pool.points, scatter, std::move(membership), examples);
    membership = Probabilities(Sum(1, likelihoods, Tune("anchor", 6), so_far));
  }
  progress.Advance();
  scores[kBlobs] = EqualVotes(Probabilities(std::move(likelihoods)));
  scores[kSmoothedBlobs] = EqualVotes(pool.graph.Smooth(membership));
  opinions.clues = ReadClues(pool, examples, opinions, plain, smoothed);
  progress.Advance();
  return opinions;
}

}  // namespace fewsight
