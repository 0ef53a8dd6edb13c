// A picture of a collection: positions in the plane that keep neighbours close, by the forces of UMAP
// (McInnes, Healy and Melville, 2018).
#pragma once

#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// rows x 2, in 0..1. For a few thousand unit rows: the neighbour search is exact.
Matrix Umap(MatrixView points, Random& random);

}  // namespace fewsight
