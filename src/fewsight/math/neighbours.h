// Nearest neighbours among unit rows, by cosine.
#pragma once

#include <cstdint>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// A row for each query, nearest first, without the query itself.
struct Neighbours {
  BasicMatrix<std::int32_t> index;
  Matrix cosine;
};

inline constexpr Index kMaxNeighbours = 31;

// For the first `queries` rows of `points`. Both searches give min(k, rows - 1) neighbours.
Neighbours ExactNeighbours(MatrixView points, Index queries, Index k);

// An order of the rows in which each cell of a k-means tree is one range, and near cells are mostly close.
struct Cells {
  std::vector<Index> order;
  std::vector<Index> starts;  // Cell c is order[starts[c]] up to order[starts[c + 1]].
};
Cells SplitIntoCells(MatrixView points, Random& random);

// For every row of `sorted`, which is in the order of its cells. Each row searches the few cells whose means
// are nearest, so time is linear in the rows. Up to some thousands of rows it is exact.
Neighbours NeighboursInCells(MatrixView sorted, std::span<const Index> starts, Index k, Progress& progress);

}  // namespace fewsight
