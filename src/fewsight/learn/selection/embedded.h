// Feature selection inside an SVM (Eigenstetter and Ommer, 2012): an SVM on half the rows, then a weight from
// 0 to 1 for each feature, by what the other half confirms. docs/methods.md derives the step.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/math/svm.h"

namespace fewsight {

// Fits SVMs whose cost is relative to the rows' spread, so that it is free of units. With more columns than
// rows it works on a square matrix that has the same products.
class RelativeSvm {
 public:
  explicit RelativeSvm(const AnyMatrix& data);  // It refers to the data.

  LinearSvm Fit(std::span<const Index> rows, std::span<const float> signs, const Progress& progress) const;
  const AnyMatrix& data() const { return data_; }
  float cost() const { return cost_; }

 private:
  const AnyMatrix& data_;
  AnyMatrix square_;
  float cost_ = 1;
};

struct SelectionOptions {
  Index width = 1;  // Columns that together are one feature.
  int repeats = 5;  // Random halvings, each used both ways round.
  int steps = 150;  // Of the solver for the weights.
  std::span<const int>
      groups;  // For each row of the data, if some must stay in one half, as the windows of a photo.
  std::uint64_t seed = 0;
};

// For each feature, means over the halvings.
struct FeatureWeights {
  std::vector<float> theta;  // A feature is worth keeping from a half on.
  std::vector<float> size;   // Its share of the SVM's squared length; their mean is 1.
};

// Of some rows, which include both signs.
FeatureWeights WeighFeatures(const RelativeSvm& svm, std::span<const Index> rows,
                             std::span<const float> signs, const SelectionOptions& options,
                             const Progress& progress);

}  // namespace fewsight
