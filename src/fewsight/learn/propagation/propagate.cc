#include "fewsight/learn/propagation/propagate.h"

#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/os/memory.h"
#include "fewsight/learn/propagation/confidence_weights.h"
#include "fewsight/math/logistic.h"

namespace fewsight {
namespace {

// The log-odds of doing better than chance are linear in the evidence, with slopes that the clues set.
std::vector<float> Confidences(const EnsembleVote& vote, int classes) {
  std::array<float, kConfidenceFeatures> slopes{};
  for (int e = 0; e < kConfidenceFeatures; ++e) slopes[e] = Dot(kConfidenceWeights[e], vote.difficulty);
  const float chance = 1 / static_cast<float>(classes);
  std::vector<float> confidence(vote.answers.size());
  ForEachRow(vote.evidence, [&](Index i) {
    confidence[i] = std::lerp(chance, 1.0F, Logistic{.slope = 1}(Dot(slopes, vote.evidence.row(i))));
  });
  return confidence;
}

}  // namespace

Propagation Propagate(const Pool& pool, const Examples& examples, Progress& progress) {
  Require(examples.class_count >= 2 && std::ranges::count(examples.CountByClass(), 0) == 0,
          "there must be two classes, and an example of each");
  constexpr double kScoreMatrices = 16;  // That are alive at once, here or in Distil.
  RequireMemory(4 * kScoreMatrices * static_cast<double>(pool.size()) * examples.class_count,
                fmt::format("Spreading {} classes over {} items", examples.class_count, pool.size()));
  const Examples nodes = pool.ToNodes(examples);
  EnsembleVote vote = VoteOnClasses(pool, nodes, progress);
  std::vector<float> confidence = Confidences(vote, examples.class_count);
  std::vector<int>& classes = vote.answers;
  std::vector<float> novelty(pool.size());
  for (Index i = 0; i < pool.size(); ++i) novelty[i] = 1 - vote.evidence(i, kNearestLabel);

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
