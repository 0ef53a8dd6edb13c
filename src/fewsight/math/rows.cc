#include "fewsight/math/rows.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <string_view>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"

namespace fewsight {

Matrix Gather(MatrixView matrix, std::span<const Index> rows) {
  Matrix out = Matrix::Uninitialised(std::ssize(rows), matrix.cols());
  ForEachRow(out, [&](Index i) { std::ranges::copy(matrix.row(rows[i]), out.row(i).begin()); });
  return out;
}

Matrix Stack(std::span<const Matrix> parts) {
  Index rows = 0;
  Index cols = 0;
  for (const Matrix& part : parts) {
    if (part.empty()) continue;
    Require(rows == 0 || part.cols() == cols, "stacked matrices must be equally wide");
    rows += part.rows();
    cols = part.cols();
  }
  Matrix out = Matrix::Uninitialised(rows, cols);
  float* next = out.data();
  for (const Matrix& part : parts) next = std::ranges::copy(part.values(), next).out;
  return out;
}

Matrix Transposed(MatrixView matrix) {
  constexpr Index kTile = 16;
  Matrix out = Matrix::Uninitialised(matrix.cols(), matrix.rows());
  for (Index top = 0; top < matrix.rows(); top += kTile) {
    const Index bottom = std::min(top + kTile, matrix.rows());
    for (Index col = 0; col < matrix.cols(); ++col) {
      for (Index row = top; row < bottom; ++row) out(col, row) = matrix(row, col);
    }
  }
  return out;
}

Matrix OneHot(std::span<const int> columns, Index width) {
  Matrix out(std::ssize(columns), width);
  for (Index i = 0; i < out.rows(); ++i) out(i, columns[i]) = 1;
  return out;
}

void AddScaled(MutableView to, float factor, MatrixView from) {
  Require(to.rows() == from.rows() && to.cols() == from.cols(), "the shapes of a sum must fit");
  ForEachRow(to, [&](Index i) { Axpy(factor, from.row(i), to.row(i)); });
}

void Scale(MutableView matrix, float factor) {
  ForEachRow(matrix, [&](Index i) {
    for (float& value : matrix.row(i)) value *= factor;
  });
}

void ScaleRows(MutableView matrix, std::span<const float> factors) {
  ForEachRow(matrix, [&](Index i) {
    const float factor = factors[i];
    for (float& value : matrix.row(i)) value *= factor;
  });
}

void ScaleColumns(MutableView matrix, std::span<const float> factors) {
  ForEachRow(matrix, [&](Index i) {
    std::ranges::transform(matrix.row(i), factors, matrix.row(i).begin(), std::multiplies());
  });
}

void Normalise(std::span<float> row) {
  const float factor = 1 / std::max(std::sqrt(Dot(row, row)), 1e-18F);
  for (float& value : row) value *= factor;
}

void NormaliseRows(MutableView matrix) {
  ForEachRow(matrix, [&](Index i) { Normalise(matrix.row(i)); });
}

void Softmax(MutableView matrix, float slope) {
  ForEachRow(matrix, [&](Index i) {
    const std::span row = matrix.row(i);
    Exp(slope, -slope * std::ranges::max(row), row);
    const float factor = 1 / std::accumulate(row.begin(), row.end(), 0.0F);
    for (float& value : row) value *= factor;
  });
}

TopTwo FindTopTwo(std::span<const float> scores) {
  if (scores.size() < 2) return {};
  TopTwo top{.best = scores[1] > scores[0] ? 1 : 0};
  top.second = 1 - top.best;
  for (int c = 2; c < std::ssize(scores); ++c) {
    if (scores[c] > scores[top.second])
      top.second = scores[c] > scores[top.best] ? std::exchange(top.best, c) : c;
  }
  top.margin = scores[top.best] - scores[top.second];
  return top;
}

std::vector<int> BestColumns(MatrixView scores) {
  std::vector<int> best(scores.rows());
  ForEachRow(scores, [&](Index i) {
    best[i] = static_cast<int>(std::ranges::max_element(scores.row(i)) - scores.row(i).begin());
  });
  return best;
}

std::vector<Index> Largest(std::span<const float> values, Index count) {
  std::vector<Index> order = CountUpTo(std::ssize(values));
  const auto ahead = [&](Index a, Index b) { return values[a] != values[b] ? values[a] > values[b] : a < b; };
  const auto end = order.begin() + std::min(count, std::ssize(order));
  std::nth_element(order.begin(), end, order.end(), ahead);
  std::sort(order.begin(), end, ahead);
  return {order.begin(), end};
}

ColumnMoments MeasureColumns(MatrixView matrix) {
  Require(matrix.rows() > 0, "moments need a row");
  const Index cols = matrix.cols();
  ColumnMoments moments{std::vector<float>(cols), std::vector<float>(cols)};
  ParallelFor(cols, 256, [&](Index begin, Index end) {
    const std::span origin = matrix.Cols(begin, end).row(0);  // Sums around it do not cancel.
    std::vector<double> sums(end - begin);
    std::vector<double> squares(end - begin);
    for (Index i = 0; i < matrix.rows(); ++i) {
      const std::span row = matrix.Cols(begin, end).row(i);
      for (Index j = 0; j < end - begin; ++j) {
        const double offset = row[j] - origin[j];
        sums[j] += offset;
        squares[j] += offset * offset;
      }
    }
    const auto count = static_cast<double>(matrix.rows());
    for (Index j = 0; j < end - begin; ++j) {
      const double mean = sums[j] / count;
      moments.mean[begin + j] = static_cast<float>(origin[j] + mean);
      moments.deviation[begin + j] =
          static_cast<float>(std::sqrt(std::max(0.0, squares[j] / count - mean * mean)));
    }
  });
  return moments;
}

void ColumnScaling::Apply(std::span<const float> row, std::span<float> out) const {
  for (std::size_t j = 0; j < row.size(); ++j) out[j] = (row[j] - centre[j]) * factor[j];
}

Matrix ColumnScaling::Apply(MatrixView matrix) const {
  Require(matrix.cols() == std::ssize(centre), "a model needs the features that it was learnt on");
  Matrix out = Matrix::Uninitialised(matrix.rows(), matrix.cols());
  ForEachRow(out, [&](Index i) { Apply(matrix.row(i), out.row(i)); });
  return out;
}

UniqueRows FindUniqueRows(MatrixView matrix) {
  const auto bytes = [&](Index i) {
    return std::string_view(reinterpret_cast<const char*>(matrix.row(i).data()), matrix.row(i).size_bytes());
  };
  std::vector<std::size_t> hashes(matrix.rows());
  ForEachRow(matrix, [&](Index i) { hashes[i] = std::hash<std::string_view>()(bytes(i)); });

  UniqueRows unique{.position = std::vector<Index>(matrix.rows())};
  std::vector<Index> table(std::bit_ceil(2 * hashes.size()), -1);  // Of rows, with open addressing.
  for (Index i = 0; i < matrix.rows(); ++i) {
    std::size_t slot = hashes[i] & (table.size() - 1);
    while (table[slot] >= 0 && (hashes[table[slot]] != hashes[i] || bytes(table[slot]) != bytes(i))) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] >= 0) {
      unique.position[i] = unique.position[table[slot]];
    } else {
      table[slot] = i;
      unique.position[i] = std::ssize(unique.firsts);
      unique.firsts.push_back(i);
    }
  }
  return unique;
}

}  // namespace fewsight
