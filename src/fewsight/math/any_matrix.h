// A matrix that is dense or sparse, for methods that only need its rows' products and sums.
#pragma once

#include <span>
#include <vector>

#include "fewsight/math/sparse.h"

namespace fewsight {

// Only one of the two has rows.
struct AnyMatrix {
  Matrix dense;
  SparseMatrix sparse;

  bool is_dense() const { return dense.cols() > 0; }
  Index rows() const { return is_dense() ? dense.rows() : sparse.rows(); }
  Index cols() const { return is_dense() ? dense.cols() : sparse.cols; }
  std::span<const float> values() const {
    return is_dense() ? dense.values() : sparse.values;
  }  // That are stored.
  std::span<const float> ValuesOf(Index row) const {
    return is_dense() ? dense.row(row) : sparse.ValuesOf(row);
  }

  // Calls visit(column, value) for each value of a row that is stored.
  template <class Visit>
  void ForEachIn(Index row, const Visit& visit) const {
    if (!is_dense()) return sparse.ForEachIn(row, visit);
    for (Index j = 0; j < dense.cols(); ++j) visit(j, dense(row, j));
  }

  float Dot(Index row, std::span<const float> with) const;
  void AddRowTo(Index row, float factor, std::span<float> sum) const;
  std::vector<float> Mean(std::span<const Index> of_rows) const;
  std::vector<float> Mean() const { return Mean(CountUpTo(rows())); }
};

AnyMatrix Gather(const AnyMatrix& matrix, std::span<const Index> rows);

}  // namespace fewsight
