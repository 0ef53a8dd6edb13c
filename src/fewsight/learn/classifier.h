// The small models that answer for new items.
#pragma once

#include <variant>

#include "fewsight/base/progress.h"
#include "fewsight/learn/examples.h"
#include "fewsight/learn/propagation/embedding.h"
#include "fewsight/learn/selection/encoding.h"
#include "fewsight/math/kernel_ridge.h"
#include "fewsight/math/logistic.h"

namespace fewsight {

// Likeness to prototypes in the pool's space, with a linear read-out.
struct PrototypeScorer {
  Embedding embedding;
  KernelRidge readout;

  Index features() const { return embedding.projection.rows(); }
  Matrix Scores(MatrixView rows) const { return readout.Predict(embedding.Embed(rows)); }
};

// A weighted sum of scaled features for each class.
struct LinearScorer {
  ColumnScaling scaling;
  Matrix weights;  // classes x features.
  std::vector<float> offsets;

  Index features() const { return weights.cols(); }
  Matrix Scores(MatrixView rows) const;
};

struct Classifier {
  std::variant<PrototypeScorer, LinearScorer, SelectedScorer> scorer;
  std::vector<Logistic>
      confidence;  // For each class as the answer: of the margin between the two best scores.

  Index features() const;
  Matrix Scores(MatrixView rows) const;  // rows x classes.
  Predictions Predict(MatrixView rows, Progress& progress) const;
  Predictions Predict(const AnyMatrix& rows, Progress& progress) const;
  // rows x classes. The answer has its confidence, and the others share the rest by their scores.
  Matrix Probabilities(MatrixView rows) const;
  bool Needs(Index feature) const;
};

// Fits the confidence of a model that gave `scores` for some rows of a pool, by how often it agrees with the
// pool's own answers, and by how sure those are.
std::vector<Logistic> Calibrate(MatrixView scores, std::span<const Index> rows, const Predictions& of_pool);

}  // namespace fewsight
