#include "fewsight/math/any_matrix.h"

#include "fewsight/math/rows.h"

namespace fewsight {

float AnyMatrix::Dot(Index row, std::span<const float> with) const {
  return is_dense() ? fewsight::Dot(dense.row(row), with) : sparse.Dot(row, with);
}

void AnyMatrix::AddRowTo(Index row, float factor, std::span<float> sum) const {
  if (is_dense()) {
    Axpy(factor, dense.row(row), sum);
  } else {
    sparse.AddRowTo(row, factor, sum);
  }
}

std::vector<float> AnyMatrix::Mean(std::span<const Index> of_rows) const {
  std::vector<float> mean(cols());
  for (const Index i : of_rows) AddRowTo(i, 1 / static_cast<float>(of_rows.size()), mean);
  return mean;
}

AnyMatrix Gather(const AnyMatrix& matrix, std::span<const Index> rows) {
  return matrix.is_dense() ? AnyMatrix{.dense = Gather(matrix.dense, rows)}
                           : AnyMatrix{.sparse = Gather(matrix.sparse, rows)};
}

}  // namespace fewsight
