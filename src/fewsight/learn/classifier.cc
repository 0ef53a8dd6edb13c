#include "fewsight/learn/classifier.h"

#include <cmath>

#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

// score(begin, end) gives the scores of some rows.
template <class Score>
Predictions PredictInBlocks(Index rows, Index block, std::span<const Logistic> confidence, const Score& score,
                            Progress& progress) {
  Predictions predictions{std::vector<int>(rows), std::vector<float>(rows)};
  progress.Begin("Classifying", rows);
  ParallelFor(rows, block, [&](Index begin, Index end) {
    const Matrix scores = score(begin, end);
    for (Index i = begin; i < end; ++i) {
      const TopTwo top = FindTopTwo(scores.row(i - begin));
      predictions.classes[i] = top.best;
      // Features far outside what was learnt from can overflow.
      predictions.confidence[i] = std::max(1 / static_cast<float>(scores.cols()),
                                           std::isfinite(top.margin) ? confidence[top.best](top.margin) : 0);
    }
    progress.Advance(end - begin);
  });
  return predictions;
}

}  // namespace

Matrix LinearScorer::Scores(MatrixView rows) const {
  Matrix scores = Matrix::Uninitialised(rows.rows(), weights.rows());
  ParallelFor(rows.rows(), 128, [&](Index begin, Index end) {
    MultiplyBlock(scaling.Apply(rows.Rows(begin, end)), Layout::kAsIs, weights, Layout::kTransposed,
                  scores.Rows(begin, end));
    for (Index i = begin; i < end; ++i) Axpy(1, offsets, scores.row(i));
  });
  return scores;
}

Index Classifier::features() const {
  return std::visit([](const auto& model) { return model.features(); }, scorer);
}

Matrix Classifier::Scores(MatrixView rows) const {
  return std::visit([&](const auto& model) { return model.Scores(rows); }, scorer);
}

Predictions Classifier::Predict(MatrixView rows, Progress& progress) const {
  return PredictInBlocks(
      rows.rows(), 512, confidence, [&](Index begin, Index end) { return Scores(rows.Rows(begin, end)); },
      progress);
}

Predictions Classifier::Predict(const AnyMatrix& rows, Progress& progress) const {
  if (rows.is_dense()) return Predict(rows.dense, progress);
  const auto score = [&](Index begin, Index end) {
    SparseMatrix block;
    block.Append(rows.sparse, begin, end);
    return Scores(ToDense(block));
  };
  return PredictInBlocks(rows.rows(), RowsPerBlock(rows.cols() / 8), confidence, score, progress);
}

bool Classifier::Needs(Index feature) const {
  const auto* const selected = std::get_if<SelectedScorer>(&scorer);
  return selected == nullptr || std::ranges::binary_search(selected->encoding.columns, feature);
}

std::vector<Logistic> Calibrate(MatrixView scores, std::span<const Index> rows, const Predictions& of_pool) {
  // Where the pool is wrong, the chance that a model which disagrees with it is right.
  const float otherwise = std::max(0.4F, 1 / static_cast<float>(scores.cols() - 1));
  const Index classes = scores.cols();
  std::vector<std::vector<float>> margins(classes + 1);  // For each answer, and last for all together.
  std::vector<std::vector<float>> right(classes + 1);
  // A few examples among many guesses would only flatter the classes that they happen to fit.
  const bool mostly_guesses =
      2 * std::ranges::count_if(rows, [&](Index row) { return of_pool.confidence[row] == 1; }) <
      std::ssize(rows);
  for (Index i = 0; i < scores.rows(); ++i) {
    const TopTwo top = FindTopTwo(scores.row(i));
    const float sure = of_pool.confidence[rows[i]];
    if (sure == 1 && mostly_guesses) continue;
    for (const Index group : {Index{top.best}, classes}) {
      margins[group].push_back(top.margin);
      right[group].push_back(top.best == of_pool.classes[rows[i]] ? sure : otherwise * (1 - sure));
    }
  }
  constexpr std::size_t kEnough = 20;
  std::vector<Logistic> curves(classes, FitLogistic(margins[classes], right[classes]));
  ParallelEach(classes, [&](Index c) {
    if (margins[c].size() >= kEnough) curves[c] = FitLogistic(margins[c], right[c]);
  });
  return curves;
}

}  // namespace fewsight
