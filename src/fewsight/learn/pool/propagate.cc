#include "fewsight/learn/pool/propagate.h"

#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/memory.h"
#include "fewsight/learn/pool/fitted_weights.h"
#include "fewsight/math/logistic.h"

namespace fewsight {
namespace {

float MarginFor(int answer, std::span<const float> scores) {
  const TopTwo top = FindTopTwo(scores);
  return top.best == answer ? top.margin : scores[answer] - scores[top.best];
}

// The log-odds of a right answer are linear in the evidence, with slopes and an offset that the clues set.
std::vector<float> Confidences(const std::vector<Verdict>& verdicts, const std::array<float, kClueCount>& clues, int classes) {
  std::array<float, kEvidenceCount> slopes{};
  for (int e = 0; e < kEvidenceCount; ++e) slopes[e] = Dot(kConfidenceSlopes[e], clues);
  const Logistic probability{.slope = 1, .offset = Dot(kConfidenceOffset, clues)};
  const float chance = 1 / static_cast<float>(classes);
  std::vector<float> confidence(verdicts.size());
  ParallelFor(std::ssize(verdicts), 4096, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) confidence[i] = std::lerp(chance, 1.0F, probability(Dot(slopes, verdicts[i].evidence)));
  });
  return confidence;
}

}  // namespace

std::vector<Verdict> Weigh(const Opinions& opinions) {
  Matrix weights(1, kOpinionCount);
  for (int o = 0; o < kOpinionCount; ++o) weights(0, o) = Dot(kOpinionLogWeights[o], opinions.clues);
  Softmax(weights, 1);
  const auto& scores = opinions.scores;
  Matrix sum(scores[0].rows(), scores[0].cols());
  for (int o = 0; o < kOpinionCount; ++o) AddScaled(sum, weights(0, o), scores[o]);

  std::vector<Verdict> verdicts(sum.rows());
  ForEachRow(sum, [&](Index i) {
    const TopTwo top = FindTopTwo(sum.row(i));
    const auto margin = [&](Opinion opinion) { return MarginFor(top.best, scores[opinion].row(i)); };
    verdicts[i] = {top.best, {top.margin, std::sqrt(top.margin), std::min(margin(kKernel), 2.0F), margin(kBlobs),
                              margin(kEvenRegions), opinions.nearest_label[i]}};
  });
  return verdicts;
}

Propagation Propagate(const Pool& pool, const Examples& examples, Progress& progress) {
  Require(examples.class_count >= 2 && std::ranges::count(examples.CountByClass(), 0) == 0,
          "there must be two classes, and an example of each");
  constexpr double kScoreMatrices = 14;  // That are alive at once.
  RequireMemory(4 * kScoreMatrices * static_cast<double>(pool.size()) * examples.class_count,
                fmt::format("Spreading {} classes over {} items", examples.class_count, pool.size()));
  const Examples nodes = pool.ToNodes(examples);
  const Opinions opinions = GatherOpinions(pool, nodes, progress);
  const std::vector<Verdict> verdicts = Weigh(opinions);

  std::vector<float> confidence = Confidences(verdicts, opinions.clues, examples.class_count);
  std::vector<int> classes(pool.size());
  std::ranges::transform(verdicts, classes.begin(), &Verdict::answer);
  std::vector<float> novelty(pool.size());
  std::ranges::transform(opinions.nearest_label, novelty.begin(), [](float cosine) { return 1 - cosine; });

  // Copies of an example share its class; if copies have different labels, the others are in doubt.
  std::vector<bool> labelled(pool.size());
  for (Index i = 0; i < nodes.size(); ++i) {
    const Index node = nodes.rows[i];
    if (!labelled[node]) {
      labelled[node] = true;
      classes[node] = nodes.classes[i];
      confidence[node] = 1;
      novelty[node] = 0;
    } else if (classes[node] != nodes.classes[i]) {
      confidence[node] = 0.5F;
    }
  }
  Propagation result{{pool.ToRows(classes), pool.ToRows(confidence)}, pool.ToRows(novelty)};
  result.predictions.Overrule(examples);
  return result;
}

}  // namespace fewsight
