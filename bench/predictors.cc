#include "predictors.h"

#include "fewsight/base/error.h"
#include "fewsight/math/communities.h"

namespace fewsight {
namespace {

SparseMatrix Histograms(SparseMatrix counts) {
  const TopicScorer unweighted{.paper = true, .parts = {{std::vector<float>(counts.cols, 1)}}};
  return std::move(unweighted.Prepare({.words = {std::move(counts)}})[0].sparse);
}

// |a - b| = a + b - 2 min(a, b), and only shared words have a minimum.
std::vector<Index> NearestInL1(const SparseMatrix& test, const SparseMatrix& known,
                               std::span<const float> is_used) {
  const SparseMatrix holders = Transposed(known);
  std::vector<float> closeness(known.rows());
  for (Index m = 0; m < known.rows(); ++m) closeness[m] = -known.Dot(m, is_used);
  std::vector<Index> nearest(test.rows());
  ParallelEach(test.rows(), [&](Index i) {
    std::vector<float> scores = closeness;
    test.ForEachIn(i, [&](Index word, float own) {
      if (is_used[word] != 0)
        holders.ForEachIn(word, [&](Index m, float theirs) { scores[m] += 2 * std::min(own, theirs); });
    });
    nearest[i] = Largest(scores, 1)[0];
  });
  return nearest;
}

}  // namespace

std::vector<Index> MatchPhotos(CategoryPredictor predictor, const PredictionTask& task, Progress& progress) {
  Require(task.known.rows() > 0 && task.known.cols == task.test.cols && task.known.cols == task.learning.cols,
          "matching needs known photos, and the same words for all");
  const SparseMatrix learning = Histograms(task.learning);
  const SparseMatrix known = Histograms(task.known);
  const SparseMatrix test = Histograms(task.test);
  SparseMatrix components;
  if (predictor == CategoryPredictor::kNys) {
    Require(std::ssize(task.categories) == learning.rows(), "each learning photo needs a category");
    const std::vector<std::vector<Index>> categories = ListMembers(task.categories);
    for (const std::vector<Index>& members : categories) {
      if (members.empty()) continue;
      const Index count = CeilDiv(task.components, std::ssize(categories));
      components.Append(
          UncentredComponents(Gather(learning, members), count, task.words, task.seed, progress), 0, count);
    }
  } else if (predictor != CategoryPredictor::kBaseline) {
    components = UncentredComponents(learning, task.components, task.words, task.seed, progress);
  }
  if (predictor == CategoryPredictor::kMethod2) {
    const std::vector<int> owners = BestColumns(Interferences(components, known));
    std::vector<Index> matches;
    for (const int strongest : BestColumns(Transposed(Interferences(components, test))))
      matches.push_back(owners[strongest]);
    return matches;
  }
  std::vector<float> is_used(known.cols, predictor == CategoryPredictor::kBaseline ? 1 : 0);
  for (const Index word : components.columns) is_used[word] = 1;
  return NearestInL1(test, known, is_used);
}

}  // namespace fewsight
