// Dense matrix products: fixed blocks on our threads, each one a single-threaded OpenBLAS call.
#pragma once

#include "fewsight/math/matrix.h"

namespace fewsight {

enum class Layout { kAsIs, kTransposed };
enum class Into { kReplace, kAdd };

// out = a b, or out += a b, on the calling thread.
void MultiplyBlock(MatrixView a, Layout of_a, MatrixView b, Layout of_b, MutableView out,
                   Into into = Into::kReplace);

Matrix Product(MatrixView a, MatrixView b);       // a b
Matrix RowProducts(MatrixView a, MatrixView b);   // a b', the dot products of their rows
Matrix CrossProduct(MatrixView a, MatrixView b);  // a' b, summed over the rows in a fixed order

}  // namespace fewsight
