// Operations on whole matrices that work row by row, on all threads.
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/parallel.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// How many rows of `cols` values make a piece of work that is worth a thread and fits its cache.
inline Index RowsPerBlock(Index cols) {
  return std::clamp<Index>((1 << 16) / std::max<Index>(cols, 1), 16, 2048);
}

// Calls body(i) for each row of `matrix`.
template <class Body>
void ForEachRow(MatrixView matrix, const Body& body) {
  ParallelFor(matrix.rows(), RowsPerBlock(matrix.cols()), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) body(i);
  });
}

// The sum of term(i) over the rows of `matrix`, in a fixed order.
template <class Term>
double SumOverRows(MatrixView matrix, const Term& term) {
  double total = 0;
  for (const double part :
       ParallelMap(matrix.rows(), RowsPerBlock(matrix.cols()), [&](Index begin, Index end) {
         double sum = 0;
         for (Index i = begin; i < end; ++i) sum += term(i);
         return sum;
       })) {
    total += part;
  }
  return total;
}

Matrix Gather(MatrixView matrix, std::span<const Index> rows);
Matrix Stack(std::span<const Matrix> parts);  // One below the other.
Matrix Transposed(MatrixView matrix);
Matrix OneHot(std::span<const int> columns, Index width);

void AddScaled(MutableView to, float factor, MatrixView from);
void Scale(MutableView matrix, float factor);
void ScaleRows(MutableView matrix, std::span<const float> factors);
void ScaleColumns(MutableView matrix, std::span<const float> factors);

// To length 1. Zeros stay zeros.
void Normalise(std::span<float> row);
void NormaliseRows(MutableView matrix);

// Each row becomes exp(slope * row), scaled to sum to 1.
void Softmax(MutableView matrix, float slope);

struct TopTwo {
  int best = 0;  // The first, if several are equal.
  int second = 0;
  float margin = 0;  // How far the best is ahead.
};
TopTwo FindTopTwo(std::span<const float> scores);
std::vector<int> BestColumns(MatrixView scores);

// The positions of the `count` largest values, largest first; of equal ones, the earlier.
std::vector<Index> Largest(std::span<const float> values, Index count);

struct ColumnMoments {
  std::vector<float> mean;
  std::vector<float> deviation;  // Exactly 0 for a constant column.
};
ColumnMoments MeasureColumns(MatrixView matrix);

// (value - centre) * factor, column by column.
struct ColumnScaling {
  std::vector<float> centre;
  std::vector<float> factor;

  void Apply(std::span<const float> row, std::span<float> out) const;
  Matrix Apply(MatrixView matrix) const;
};

// Rows that differ from all earlier ones.
struct UniqueRows {
  std::vector<Index> firsts;    // Their positions.
  std::vector<Index> position;  // For each row, where in `firsts` its first copy is.
};
UniqueRows FindUniqueRows(MatrixView matrix);

}  // namespace fewsight
