#include "fewsight/learn/propagation/ensemble_vote.h"

#include <cmath>

#include "fewsight/learn/propagation/cross_validation.h"

namespace fewsight {
namespace {

float MarginFor(int answer, std::span<const float> scores) {
  const TopTwo top = FindTopTwo(scores);
  return top.best == answer ? top.margin : scores[answer] - scores[top.best];
}

// About 0 for the typical value, and from -2 to 2.
float Scaled(double value, double typical) {
  return static_cast<float>(std::clamp(std::log2(value / typical) / 2, -2.0, 2.0));
}

std::array<float, kDifficultyFeatures> MeasureDifficulty(const Graph& graph, const Examples& examples,
                                                         const EnsembleVote& vote, Tally held_out) {
  const auto mean = [&](const auto& term) {
    return SumOverRows(vote.evidence, term) / static_cast<double>(graph.size());
  };
  const std::vector<float> cuts = graph.CutShares(vote.answers);
  const double disagreement = mean([&](Index i) { return vote.evidence(i, kKernelMargin) < 0 ? 1 : 0; });
  constexpr double kImagined = 6;  // Tests that go as the disagreement suggests, to steady the few real ones.
  const double errors = (static_cast<double>(held_out.total - held_out.right) + kImagined * disagreement) /
                        (static_cast<double>(held_out.total) + kImagined);

  std::array<float, kDifficultyFeatures> difficulty{};
  difficulty[kConstant] = 1;
  difficulty[kLabelsPerClass] = Scaled(static_cast<double>(examples.size()) / examples.class_count, 4);
  difficulty[kClassCount] = Scaled(std::min(examples.class_count, 32), 8);
  difficulty[kCut] = Scaled(0.01 + mean([&](Index i) { return cuts[i]; }), 0.06);
  difficulty[kDisagreement] = Scaled(0.01 + disagreement, 0.12);
  difficulty[kHeldOutErrors] = Scaled(0.01 + errors, 0.12);
  return difficulty;
}

}  // namespace

EnsembleVote VoteOnClasses(const Pool& pool, const Examples& examples, Progress& progress) {
  const EnsembleWeights mix = CrossValidate(pool, examples, progress);
  progress.Begin("Spreading the labels", 1 + kEnsembleSteps);
  EnsembleScores ensemble = ScoreByKernels(pool.points, SmoothPoints(pool.points, pool.graph), examples);
  progress.Advance();
  ScoreByGraphAndGaussians(pool.points, pool.graph, examples, ensemble, progress);

  Matrix sum(pool.size(), examples.class_count);
  EnsembleVote vote{std::vector<int>(pool.size()), Matrix::Uninitialised(pool.size(), kConfidenceFeatures)};
  ForEachRow(sum, [&](Index i) {
    for (int o = 0; o < kEnsembleSize; ++o) Axpy(mix.weights[o], ensemble.scores[o].row(i), sum.row(i));
    const TopTwo top = FindTopTwo(sum.row(i));
    const auto margin = [&](EnsembleMember member) {
      return std::min(MarginFor(top.best, ensemble.scores[member].row(i)), 2.0F);
    };
    vote.answers[i] = top.best;
    const std::span evidence = vote.evidence.row(i);
    evidence[kMargin] = top.margin;
    evidence[kRootMargin] = std::sqrt(top.margin);
    evidence[kKernelMargin] = margin(kKernel);
    evidence[kGaussianMargin] = margin(kGaussians);
    evidence[kRegionMargin] = margin(kEvenRegions);
    evidence[kNearestLabel] = ensemble.nearest_label[i];
    evidence[kAlways] = 1;
  });
  vote.difficulty = MeasureDifficulty(pool.graph, examples, vote, mix.held_out);
  return vote;
}

}  // namespace fewsight
