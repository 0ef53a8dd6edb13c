// Sparse matrices in compressed rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/math/kernels.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct SparseMatrix {
  Index cols = 0;
  std::vector<Index> starts = {0};  // Row i has the entries from starts[i] to starts[i + 1].
  std::vector<std::int32_t> columns;
  std::vector<float> values;

  Index rows() const { return std::ssize(starts) - 1; }
  Index entries() const { return starts.back(); }
  SparseRows Rows(Index begin, Index end) const {
    return {std::span(starts).subspan(begin, end - begin + 1), columns.data(), values.data()};
  }
  std::span<const std::int32_t> ColumnsOf(Index row) const { return Slice(std::span(columns), row); }
  std::span<const float> ValuesOf(Index row) const { return Slice(std::span(values), row); }
  std::span<float> ValuesOf(Index row) { return Slice(std::span(values), row); }

  // Calls visit(column, value) for each entry of a row.
  template <class Visit>
  void ForEachIn(Index row, const Visit& visit) const {
    for (Index e = starts[row], end = starts[row + 1]; e < end; ++e) visit(columns[e], values[e]);
  }
  float Dot(Index row, std::span<const float> dense) const;
  void AddRowTo(Index row, float factor, std::span<float> dense) const {
    ForEachIn(row, [&](Index column, float value) { dense[column] += factor * value; });
  }

  // Builds the matrix row by row.
  void Add(Index column, float value) {
    cols = std::max(cols, column + 1);
    columns.push_back(static_cast<std::int32_t>(column));
    values.push_back(value);
  }
  void EndRow() { starts.push_back(std::ssize(columns)); }
  void EndRowAsMean();  // Scales the row to sum to 1.
  void Append(const SparseMatrix& other, Index begin, Index end);

 private:
  template <class T>
  std::span<T> Slice(std::span<T> all, Index row) const {
    return all.subspan(starts[row], starts[row + 1] - starts[row]);
  }
};

struct SparseEntry {
  std::int32_t row = 0;
  std::int32_t column = 0;
  float value = 0;
};

// Entries at one place are added in their order, and zeros are left out. Columns rise within each row.
SparseMatrix FromEntries(Index rows, Index cols, std::span<const SparseEntry> entries);
SparseMatrix ToSparse(MatrixView dense);
Matrix ToDense(const SparseMatrix& sparse);

SparseMatrix Transposed(const SparseMatrix& sparse);
SparseMatrix Gather(const SparseMatrix& sparse, std::span<const Index> rows);
SparseMatrix Stack(std::span<const SparseMatrix> parts);

Matrix Product(const SparseMatrix& sparse, MatrixView dense);

// out = the rows of `a` from `first` on, times b, on the calling thread.
void MultiplyBlock(const SparseMatrix& a, Index first, const SparseMatrix& b, MutableView out);

}  // namespace fewsight
