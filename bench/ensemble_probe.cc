// Shows fit_confidence.py the inside of the default method, through ctypes.
#include <algorithm>

#include "fewsight/learn/propagation/ensemble_vote.h"
#include "fewsight/learn/propagation/suggest.h"

namespace fewsight {
namespace {

Examples MakeExamples(const Index* rows, const int* classes, Index count) {
  return {{rows, rows + count},
          {classes, classes + count},
          count > 0 ? *std::max_element(classes, classes + count) + 1 : 0};
}

}  // namespace

extern "C" {

void CountColumns(int* difficulty, int* evidence) {
  *difficulty = kDifficultyFeatures;
  *evidence = kConfidenceFeatures;
}

Pool* NewPool(const float* features, Index rows, Index cols, Index seed) {
  Progress progress;
  return new Pool(BuildPool({features, rows, cols}, seed, progress));
}

void DeletePool(Pool* pool) { delete pool; }

// Each row of the pool gets its evidence and its answer.
void Look(const Pool* pool, const Index* rows, const int* classes, Index count, float* difficulty,
          float* evidence, int* answers) {
  Progress progress;
  const EnsembleVote vote = VoteOnClasses(*pool, pool->ToNodes(MakeExamples(rows, classes, count)), progress);
  std::ranges::copy(vote.difficulty, difficulty);
  std::ranges::copy(Gather(vote.evidence, pool->node_of_row).values(), evidence);
  std::ranges::copy(pool->ToRows(vote.answers), answers);
}

void SuggestRows(const Pool* pool, const Index* rows, const int* classes, Index count, Index wanted,
                 Index* out) {
  Progress progress;
  std::ranges::copy(Suggest(*pool, MakeExamples(rows, classes, count), wanted, progress), out);
}
}

}  // namespace fewsight
