// Decompositions of small matrices, by LAPACK in double precision.
#pragma once

#include <vector>

#include "fewsight/math/matrix.h"

namespace fewsight {

struct Eigensystem {
  std::vector<float> values;  // Largest first.
  Matrix vectors;             // One a column, with its largest entry positive.
};
Eigensystem SymmetricEigensystem(MatrixView symmetric);

// A triangular W with W' (A + ridge I) W = I, so that (A + ridge I)^-1 = W W'. The ridge must make A positive
// definite.
Matrix WhiteningFactor(MatrixView symmetric, double ridge);
void ToWhiteningFactor(MutableView symmetric, double ridge);  // In place.

// Orthonormal columns with the same span. Needs at least as many rows as columns.
Matrix OrthonormalColumns(MatrixView matrix);

double Trace(MatrixView square);

}  // namespace fewsight
