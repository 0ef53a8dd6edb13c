// Pooling maps on a grid of overlapping Gaussian windows.
#pragma once

#include <span>

#include "fewsight/base/image.h"
#include "fewsight/features/extractor.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

class SoftGrid {
 public:
  SoftGrid(ImageShape shape, Index cells_a_side);

  Index cells() const { return side_ * side_; }
  Place PlaceOf(Index cell) const;

  // `maps` is pixels x channels, without gaps. `out` gets the roots of the first `channels` means of each
  // cell, scaled to length 1.
  void Pool(MatrixView maps, Index channels, std::span<float> out) const;

 private:
  ImageShape shape_;
  Index side_;
  SparseMatrix row_windows_;  // cells x rows.
  SparseMatrix col_windows_;  // cells x columns.
};

}  // namespace fewsight
