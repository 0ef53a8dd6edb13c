#include "fewsight/math/sparse.h"

#include <numeric>

#include "fewsight/base/parallel.h"

namespace fewsight {

void SparseMatrix::EndRowAsMean() {
  const std::span row = std::span(values).subspan(starts.back());
  const float sum = std::accumulate(row.begin(), row.end(), 0.0F);
  for (float& value : row) value /= sum;
  EndRow();
}

Matrix Product(const SparseMatrix& sparse, MatrixView dense) {
  Matrix out = Matrix::Uninitialised(sparse.rows(), dense.cols());
  ParallelFor(out.rows(), 1024, [&](Index begin, Index end) {
    MultiplySparseRows(sparse.Rows(begin, end), dense, out.Rows(begin, end));
  });
  return out;
}

}  // namespace fewsight
