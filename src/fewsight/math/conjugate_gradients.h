// Solves sparse, symmetric, positive definite systems for many right-hand sides.
#pragma once

#include "fewsight/base/progress.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

// Replaces `rhs` by the x with (shift I - S) x = rhs. It stops when every column's residual is `tolerance`
// times its first, or after 300 steps.
void SolveShifted(const SparseMatrix& s, float shift, float tolerance, MutableView rhs,
                  const Progress& progress);

}  // namespace fewsight
