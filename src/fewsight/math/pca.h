// Principal components by randomised subspace iteration (Halko, Martinsson and Tropp, 2011).
#pragma once

#include "fewsight/base/random.h"
#include "fewsight/math/decompose.h"

namespace fewsight {

// The first `count` axes of rows that are already centred, with their variances. Axes with no variance beyond
// rounding are left out. Costs O(rows * columns * count).
Eigensystem PrincipalAxes(MatrixView centred, Index count, Random& random);

}  // namespace fewsight
