// Features in a form in which an SVM with an additive kernel is linear.
#pragma once

#include <span>
#include <vector>

#include "fewsight/math/any_matrix.h"

namespace fewsight {

// A feature becomes (x - low) * factor. For the intersection kernel that value is cut into `steps` unit
// steps, each from 0 to 1: products of those are min(x, z) exactly on the knots, and a weighted sum of them
// is a table with straight lines between its entries (Maji, Berg and Malik, 2008).
struct Encoding {
  Index features = 0;        // Of the data.
  std::vector<int> columns;  // Those that are used, rising.
  std::vector<float> low;    // For each of them.
  std::vector<float> factor;
  Index steps = 0;  // 0 for the linear kernel.

  Index width() const { return std::max<Index>(steps, 1); }  // Of one feature.

  // Sparse data stays sparse if its lows are 0.
  AnyMatrix Apply(const AnyMatrix& data, std::span<const Index> rows) const;
  void Apply(std::span<const float> row, std::span<float> out) const;

  Encoding Only(std::span<const Index> places) const;  // Among `columns`, rising.
};

Encoding LearnEncoding(const AnyMatrix& data, std::span<const Index> rows, bool intersection);

// A classifier on some of the features.
struct SelectedScorer {
  Encoding encoding;
  Matrix weights;  // classes x the encoded features.
  std::vector<float> offsets;

  Index features() const { return encoding.features; }
  Matrix Scores(MatrixView rows) const;
};

}  // namespace fewsight
