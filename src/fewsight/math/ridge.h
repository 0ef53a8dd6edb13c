// Ridge systems of wide matrices, by conjugate gradients.
#pragma once

#include <span>

#include "fewsight/math/matrix.h"

namespace fewsight {

// Each row b of `rhs` becomes (C'C + ridge I)^-1 b, as far as `steps` get, where C is some rows of `data`
// less `mean`. Runs on the calling thread.
void SolveRidge(MatrixView data, std::span<const Index> rows, std::span<const float> mean, float ridge,
                int steps, MutableView rhs);

}  // namespace fewsight
