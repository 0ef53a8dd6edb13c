#include "fewsight/learn/pool/verdicts.h"

#include <cmath>

#include "fewsight/learn/pool/cross_validation.h"

namespace fewsight {
namespace {

float MarginFor(int answer, std::span<const float> scores) {
  const TopTwo top = FindTopTwo(scores);
  return top.best == answer ? top.margin : scores[answer] - scores[top.best];
}

std::array<float, kClueCount> ReadClues(const Pool& pool, const Examples& examples, const Verdicts& verdicts, Tally held_out) {
  const auto scaled = [](double value, double typical) { return static_cast<float>(std::clamp(std::log2(value / typical) / 2, -2.0, 2.0)); };
  const double disagreement =
      SumOverRows(verdicts.evidence, [&](Index i) { return verdicts.evidence(i, kKernelMargin) < 0 ? 1 : 0; }) / static_cast<double>(pool.size());
  constexpr double kImagined = 6;  // Tests that go as the disagreement suggests, to steady the few real ones.
  const double errors = (static_cast<double>(held_out.total - held_out.right) + kImagined * disagreement) / (static_cast<double>(held_out.total) + kImagined);

  std::array<float, kClueCount> clues{};
  clues[kConstant] = 1;
  clues[kLabelsPerClass] = scaled(static_cast<double>(examples.size()) / examples.class_count, 4);
  clues[kClassCount] = scaled(std::min(examples.class_count, 32), 8);
  clues[kCut] = scaled(0.01 + pool.graph.CutShare(verdicts.answers), 0.06);
  clues[kDisagreement] = scaled(0.01 + disagreement, 0.12);
  clues[kHeldOutErrors] = scaled(0.01 + errors, 0.12);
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
    const auto margin = [&](Opinion opinion) { return std::min(MarginFor(top.best, opinions.scores[opinion].row(i)), 2.0F); };
    verdicts.answers[i] = top.best;
    const std::array<float, kEvidenceCount> evidence = {
        top.margin, std::sqrt(top.margin), margin(kKernel), margin(kBlobs), margin(kEvenRegions), opinions.nearest_label[i], 1};
    std::ranges::copy(evidence, verdicts.evidence.row(i).begin());
  });
  verdicts.clues = ReadClues(pool, examples, verdicts, trust.held_out);
  return verdicts;
}

}  // namespace fewsight
