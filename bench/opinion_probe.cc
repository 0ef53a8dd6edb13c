// Shows fit_weights.py the inside of the default method, through ctypes.
#include <algorithm>

#include "fewsight/learn/pool/propagate.h"
#include "fewsight/learn/pool/suggest.h"

namespace fewsight {
namespace {

Examples MakeExamples(const Index* rows, const int* classes, Index count) {
  return {{rows, rows + count}, {classes, classes + count}, count > 0 ? *std::max_element(classes, classes + count) + 1 : 0};
}

}  // namespace

extern "C" {

void CountColumns(int* opinions, int* clues, int* evidence) {
  *opinions = kOpinionCount;
  *clues = kClueCount;
  *evidence = kEvidenceCount;
}

Pool* NewPool(const float* features, Index rows, Index cols, Index seed) {
  Progress progress;
  return new Pool(BuildPool({features, rows, cols}, seed, progress));
}

void DeletePool(Pool* pool) { delete pool; }

// For each row: `scores` gets opinions x classes, `evidence` the evidence, and `answers` the class.
void Look(const Pool* pool, const Index* rows, const int* classes, Index count, float* scores, float* clues,
          float* evidence, int* answers) {
  Progress progress;
  const Opinions opinions = GatherOpinions(*pool, pool->ToNodes(MakeExamples(rows, classes, count)), progress);
  const std::vector<Verdict> verdicts = Weigh(opinions);
  std::ranges::copy(opinions.clues, clues);
  for (const Index node : pool->node_of_row) {
    for (const Matrix& opinion : opinions.scores) scores = std::ranges::copy(opinion.row(node), scores).out;
    evidence = std::ranges::copy(verdicts[node].evidence, evidence).out;
    *answers++ = verdicts[node].answer;
  }
}

void SuggestRows(const Pool* pool, const Index* rows, const int* classes, Index count, Index wanted, Index* out) {
  Progress progress;
  std::ranges::copy(Suggest(*pool, MakeExamples(rows, classes, count), wanted, progress), out);
}
}

}  // namespace fewsight
