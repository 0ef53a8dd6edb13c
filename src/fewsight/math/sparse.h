// Sparse matrices in compressed rows.
#pragma once

#include <cstdint>
#include <vector>

#include "fewsight/math/kernels.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct SparseMatrix {
  std::vector<Index> starts = {0};  // Row i has the entries from starts[i] to starts[i + 1].
  std::vector<std::int32_t> columns;
  std::vector<float> values;

  Index rows() const { return std::ssize(starts) - 1; }
  SparseRows Rows(Index begin, Index end) const {
    return {std::span(starts).subspan(begin, end - begin + 1), columns.data(), values.data()};
  }

  // Builds the matrix row by row.
  void Add(Index column, float value) {
    columns.push_back(static_cast<std::int32_t>(column));
    values.push_back(value);
  }
  void EndRow() { starts.push_back(std::ssize(columns)); }
  void EndRowAsMean();  // Scales the row to sum to 1.
};

Matrix Product(const SparseMatrix& sparse, MatrixView dense);

}  // namespace fewsight
