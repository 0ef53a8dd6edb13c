#include "fewsight/math/sparse.h"

#include "fewsight/base/parallel.h"

namespace fewsight {

Matrix Product(const SparseMatrix& sparse, MatrixView dense) {
  Matrix out = Matrix::Uninitialised(sparse.rows(), dense.cols());
  ParallelFor(out.rows(), 1024, [&](Index begin, Index end) {
    MultiplySparseRows(sparse.Rows(begin, end), dense, out.Rows(begin, end));
  });
  return out;
}

}  // namespace fewsight
