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

std::array<float, kClueCount> ReadClues(const Graph& graph, const Examples& examples,
                                        const Verdicts& verdicts, Tally held_out) {
  const auto mean = [&](const auto& term) {
    return SumOverRows(verdicts.evidence, term) / static_cast<double>(graph.size());
  };
  const std::vector<float> cuts = graph.CutShares(verdicts.answers);
  const double disagreement = mean([&](Index i) { return verdicts.evidence(i, kKernelMargin) < 0 ? 1 : 0; });
  constexpr double kImagined = 6;  // Tests that go as the disagreement suggests, to steady the few real ones.
  const double errors = (static_cast<double>(held_out.total - held_out.right) + kImagined * disagreement) /
                        (static_cast<double>(held_out.total) + kImagined);

  std::array<float, kClueCount> clues{};
  clues[kConstant] = 1;
  clues[kLabelsPerClass] = Scaled(static_cast<double>(examples.size()) / examples.class_count, 4);
  clues[kClassCount] = Scaled(std::min(examples.class_count, 32), 8);
  clues[kCut] = Scaled(0.01 + mean([&](Index i) { return cuts[i]; }), 0.06);
  clues[kDisagreement] = Scaled(0.01 + disagreement, 0.12);
  clues[kHeldOutErrors] = Scaled(0.01 + errors, 0.12);
  return clues;
}

}  // namespace

Verdicts ReachVerdicts(const Pool& pool, const Examples& examples, Progress& progress) {
  const Trust trust = CrossValidate(pool, examples, progress);
  progress.Begin("Spreading the labels", 1 + kOpinionSteps);
  Opinions opinions = AskKernels(pool.points, SmoothPoints(pool.points, pool.graph), examples);
  progress.Advance();
  AskGraphAndBlobs(pool.points, pool.graph, examples, opinions, progress);

  Matrix sum(pool.size(), examples.class_count);
  Verdicts verdicts{std::vector<int>(pool.size()), Matrix::Uninitialised(pool.size(), kEvidenceCount)};
  ForEachRow(sum, [&](Index i) {
    for (int o = 0; o < kOpinionCount; ++o) Axpy(trust.weights[o], opinions.scores[o].row(i), sum.row(i));
    const TopTwo top = FindTopTwo(sum.row(i));
    const auto margin = [&](Opinion opinion) {
      return std::min(MarginFor(top.best, opinions.scores[opinion].row(i)), 2.0F);
    };
    verdicts.answers[i] = top.best;
    const std::span evidence = verdicts.evidence.row(i);
    evidence[kMargin] = top.margin;
    evidence[kRootMargin] = std::sqrt(top.margin);
    evidence[kKernelMargin] = margin(kKernel);
    evidence[kBlobMargin] = margin(kBlobs);
    evidence[kRegionMargin] = margin(kEvenRegions);
    evidence[kNearestLabel] = opinions.nearest_label[i];
    evidence[kAlways] = 1;
  });
  verdicts.clues = ReadClues(pool.graph, examples, verdicts, trust.held_out);
  return verdicts;
}

}  // namespace fewsight
