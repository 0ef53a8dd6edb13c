#include "fewsight/math/sparse.h"

#include <numeric>

#include "fewsight/base/parallel.h"

namespace fewsight {
namespace {

// A counting sort: each(put) calls put(row, column, value) for every entry, alike both times.
template <class Each>
SparseMatrix SortIntoRows(Index rows, Index cols, const Each& each) {
  SparseMatrix out{.cols = cols, .starts = std::vector<Index>(rows + 2)};
  each([&](Index row, Index, float) { ++out.starts[row + 2]; });
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  out.columns.resize(out.starts.back());
  out.values.resize(out.starts.back());
  each([&](Index row, Index column, float value) {
    out.columns[out.starts[row + 1]] = static_cast<std::int32_t>(column);
    out.values[out.starts[row + 1]++] = value;
  });
  out.starts.pop_back();
  return out;
}

}  // namespace

float SparseMatrix::Dot(Index row, std::span<const float> dense) const {
  float sums[4] = {};  // Several hide the latency of the additions.
  Index e = starts[row];
  for (; e + 4 <= starts[row + 1]; e += 4) {
    for (Index i = 0; i < 4; ++i) sums[i] += values[e + i] * dense[columns[e + i]];
  }
  for (; e < starts[row + 1]; ++e) sums[0] += values[e] * dense[columns[e]];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

void SparseMatrix::EndRowAsMean() {
  const std::span row = std::span(values).subspan(starts.back());
  const float sum = std::accumulate(row.begin(), row.end(), 0.0F);
  for (float& value : row) value /= sum;
  EndRow();
}

void SparseMatrix::Append(const SparseMatrix& other, Index begin, Index end) {
  cols = std::max(cols, other.cols);
  const Index shift = entries() - other.starts[begin];
  for (Index row = begin; row < end; ++row) starts.push_back(other.starts[row + 1] + shift);
  columns.insert(columns.end(), other.columns.begin() + other.starts[begin],
                 other.columns.begin() + other.starts[end]);
  values.insert(values.end(), other.values.begin() + other.starts[begin],
                other.values.begin() + other.starts[end]);
}

SparseMatrix FromEntries(Index rows, Index cols, std::span<const SparseEntry> entries) {
  SparseMatrix out = SortIntoRows(rows, cols, [&](const auto& put) {
    for (const auto& [row, column, value] : entries) put(row, column, value);
  });
  std::vector<float> sums(cols);
  Index kept = 0;
  for (Index row = 0, begin = 0; row < rows; ++row) {
    const Index end = out.starts[row + 1];
    for (Index e = begin; e < end; ++e) sums[out.columns[e]] += out.values[e];
    const std::span own = std::span(out.columns).subspan(begin, end - begin);
    if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
    for (const std::int32_t column : own) {
      if (sums[column] == 0) continue;
      out.columns[kept] = column;
      out.values[kept++] = std::exchange(sums[column], 0.0F);
    }
    begin = std::exchange(out.starts[row + 1], kept);
  }
  out.columns.resize(kept);
  out.values.resize(kept);
  return out;
}

SparseMatrix ToSparse(MatrixView dense) {
  SparseMatrix out{.cols = dense.cols()};
  for (Index i = 0; i < dense.rows(); ++i) {
    for (Index j = 0; j < dense.cols(); ++j) {
      if (dense(i, j) != 0) out.Add(j, dense(i, j));
    }
    out.EndRow();
  }
  return out;
}

Matrix ToDense(const SparseMatrix& sparse) {
  Matrix dense(sparse.rows(), sparse.cols);
  for (Index i = 0; i < dense.rows(); ++i) sparse.AddRowTo(i, 1, dense.row(i));
  return dense;
}

SparseMatrix Transposed(const SparseMatrix& sparse) {
  return SortIntoRows(sparse.cols, sparse.rows(), [&](const auto& put) {
    for (Index i = 0; i < sparse.rows(); ++i)
      sparse.ForEachIn(i, [&](Index j, float value) { put(j, i, value); });
  });
}

SparseMatrix Gather(const SparseMatrix& sparse, std::span<const Index> rows) {
  SparseMatrix out{.cols = sparse.cols};
  Index entries = 0;
  for (const Index row : rows) entries += std::ssize(sparse.ColumnsOf(row));
  out.columns.reserve(entries);
  out.values.reserve(entries);
  for (const Index row : rows) out.Append(sparse, row, row + 1);
  return out;
}

SparseMatrix Stack(std::span<const SparseMatrix> parts) {
  SparseMatrix out;
  Index entries = 0;
  for (const SparseMatrix& part : parts) entries += part.entries();
  out.columns.reserve(entries);
  out.values.reserve(entries);
  for (const SparseMatrix& part : parts) out.Append(part, 0, part.rows());
  return out;
}

Matrix Product(const SparseMatrix& sparse, MatrixView dense) {
  Matrix out = Matrix::Uninitialised(sparse.rows(), dense.cols());
  ParallelFor(out.rows(), 1024, [&](Index begin, Index end) {
    MultiplySparseRows(sparse.Rows(begin, end), dense, out.Rows(begin, end));
  });
  return out;
}

void MultiplyBlock(const SparseMatrix& a, Index first, const SparseMatrix& b, MutableView out) {
  for (Index i = 0; i < out.rows(); ++i) {
    std::ranges::fill(out.row(i), 0);
    a.ForEachIn(first + i, [&](Index middle, float value) { b.AddRowTo(middle, value, out.row(i)); });
  }
}

}  // namespace fewsight
