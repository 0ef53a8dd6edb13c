// Learning classes from a matrix and a few labels, by the default method or the paper's.
#pragma once

#include <optional>

#include "fewsight/learn/classifier.h"
#include "fewsight/learn/propagation/pool.h"
#include "fewsight/learn/signed/paper.h"

namespace fewsight {

struct Learnt {
  Classifier model;
  Predictions predictions;     // For each row. Examples keep their class, with confidence 1.
  std::vector<float> novelty;  // For each row: high if it is unlike every example.
  Matrix signs;                // classes x features.
  Matrix chosen;  // classes x features: the weights of the few signed features that best tell each class.
};

// `pool` was built from `features`. With `sparse`, the model has that many signed features a class, and the
// predictions are its own.
Learnt LearnByDefault(MatrixView features, const Pool& pool, const Examples& examples,
                      std::optional<Index> sparse, Progress& progress);

// See FitPaper. The paper has no confidence, so the default method is asked how far to trust the answers.
Learnt LearnByPaper(MatrixView features, const Pool& pool, const Examples& examples, MatrixView given_signs,
                    const PaperOptions& options, Progress& progress);

}  // namespace fewsight
