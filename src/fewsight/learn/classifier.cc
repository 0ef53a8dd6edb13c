#include "fewsight/learn/classifier.h"

#include <cmath>

#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

float ConfidenceOf(const TopTwo& top, std::span<const Logistic> curves) {
  // Features far outside what was learnt from can overflow.
  return std::max(1 / static_cast<float>(curves.size()),
                  std::isfinite(top.margin) ? curves[top.best](top.margin) : 0);
}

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
      predictions.confidence[i] = ConfidenceOf(top, confidence);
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

Matrix Classifier::Probabilities(MatrixView rows) const {
  Matrix out = Matrix::Uninitialised(rows.rows(), std::ssize(confidence));
  const auto others = static_cast<float>(out.cols() - 1);
  ParallelFor(rows.rows(), 512, [&](Index begin, Index end) {
    const Matrix scores = Scores(rows.Rows(begin, end));
    for (Index i = begin; i < end; ++i) {
      const std::span row = out.row(i);
      const std::span own = scores.row(i - begin);
      const TopTwo top = FindTopTwo(own);
      const float sure = std::max(ConfidenceOf(top, confidence), 1.001F / (others + 1));
      for (Index c = 0; c < out.cols(); ++c)
        row[c] = c == top.best ? 0
                 : std::isfinite(top.margin)
                     ? std::exp(std::max(confidence[top.best].slope, 1.0F) * (own[c] - own[top.second]))
                     : 1;
      // They are evened out as far as it takes to keep the second below the answer.
      const float even = (1 - sure) / others;
      const float second = (1 - sure) / Sum(row);
      const float kept = second > 0.9999F * sure ? (0.9999F * sure - even) / (second - even) : 1;
      for (float& value : row) value = std::lerp(even, value * second, kept);
      row[top.best] = sure;
    }
  });
  return out;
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
