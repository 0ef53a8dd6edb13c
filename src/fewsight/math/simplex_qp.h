// Quadratic programs on the capped simplex, by the integer projected fixed point method (Leordeanu, Hebert
// and Sukthankar, 2009): step towards the vertex that is best for the linearised objective, by an exact line
// search.
#pragma once

#include <functional>

#include "fewsight/base/progress.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// Several programs, one a row: minimise w'Qw + l'w with sum(w) = 1 and 0 <= w <= 1/k. If Q is positive
// semi-definite, the steps approach the global minimum; if it is negative, they end at a vertex.
struct SimplexPrograms {
  std::function<Matrix(MatrixView)> multiply;  // Each row by its program's Q.
  Matrix linear;
  Matrix start;  // Feasible weights.
  // Entries that are 0 here keep the weight 0. Where fewer than k remain, k is their number. Empty allows
  // all.
  MatrixView allowed;
  Index k = 1;
  int max_steps = 100;
};

Matrix SolveByIpfp(const SimplexPrograms& programs, const Progress& progress);

// In each row, the vertex with weight 1/k on the k allowed entries of largest merit.
Matrix BestVertices(MatrixView merit, MatrixView allowed, Index k);

}  // namespace fewsight
