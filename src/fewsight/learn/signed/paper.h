// The signed-feature classifier as published, one class against all.
#pragma once

#include <optional>

#include "fewsight/learn/classifier.h"
#include "fewsight/learn/signed/programs.h"

namespace fewsight {

struct PaperOptions {
  std::optional<Index> k;   // Features a class. By default half of them, and at most 400.
  bool supervised = false;  // Choose them by the labelled rows, instead of by all rows without their labels.
  // kNegate standardises the features. kComplement takes them as they are, or scales each to 0..1 if some lie
  // outside.
  Flip flip = Flip::kNegate;
  bool refit = false;  // Replace the equal weights by an SVM on the chosen features.
};

struct SignedModel {
  LinearScorer scorer;
  Matrix signs;  // classes x features.
};

// `given_signs` is empty, or classes x features; a class whose row is all 0 gets its signs from the examples.
// Supervised learning and the refit need examples of every class.
SignedModel FitPaper(MatrixView features, const Examples& examples, MatrixView given_signs,
                     const PaperOptions& options, Progress& progress);

}  // namespace fewsight
