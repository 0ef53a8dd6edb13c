// Ridge regression on soft tags, in which no row hears its own bag or its near copies.
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/random.h"
#include "fewsight/learn/bags/bags.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

class LeftOutRidge {
 public:
  // The rows of `points` count through the bags in their order.
  LeftOutRidge(Matrix points, double ridge, const Bags& bags, Random& random, Progress& progress);

  // `targets` is rows x tags.
  void Fit(SparseMatrix targets);

  // Of the entries of the targets, and of some rows for all tags.
  std::vector<float> ScoresOfTargets() const;
  Matrix Scores(std::span<const Index> rows) const;

  // The scores of some of `rows` if none of them had been learnt from, as those of a stranger are.
  Matrix ScoresOfStrangers(std::span<const Index> rows, Index max_count) const;

  std::vector<float> Sizes() const;  // For each tag, the length of its scores over all rows.
  Matrix Weights() const;            // tags x the points' columns.

  bool HasCopies(Index row) const { return !copies_.ColumnsOf(row).empty(); }
  const Matrix& whitened() const { return whitened_; }

 private:
  Matrix whitening_;
  Matrix whitened_;  // Times its transpose, it is the hat matrix.
  SparseMatrix copies_;
  Matrix freed_;      // The rows to score, so that the rest of the fit makes up for what is left out.
  SparseMatrix own_;  // The products of each of them with the whitened rows that it must not hear.
  float mean_lever_ = 0;
  SparseMatrix targets_;
  Matrix sums_;  // Of each tag's whitened rows.
};

}  // namespace fewsight
