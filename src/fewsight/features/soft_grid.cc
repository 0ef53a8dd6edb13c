#include "fewsight/features/soft_grid.h"

#include <cmath>

#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// Sigma is half a cell.
SparseMatrix Windows(Index pixels, Index cells) {
  const double step = static_cast<double>(pixels) / static_cast<double>(cells);
  const double sigma = std::max(0.5 * step, 0.25);
  SparseMatrix windows;
  for (Index cell = 0; cell < cells; ++cell) {
    for (Index at = 0; at < pixels; ++at) {
      const double distance =
          (static_cast<double>(at) + 0.5 - (static_cast<double>(cell) + 0.5) * step) / sigma;
      if (std::abs(distance) < 3.5) windows.Add(at, static_cast<float>(std::exp(-0.5 * distance * distance)));
    }
    windows.EndRowAsMean();
  }
  return windows;
}

}  // namespace

SoftGrid::SoftGrid(ImageShape shape, Index cells_a_side)
    : shape_(shape),
      side_(cells_a_side),
      row_windows_(Windows(shape.height, side_)),
      col_windows_(Windows(shape.width, side_)) {}

Place SoftGrid::PlaceOf(Index cell) const {
  const float size = 1 / static_cast<float>(side_);
  const Index row = cell / side_;
  return {(static_cast<float>(cell % side_) + 0.5F) * size, (static_cast<float>(row) + 0.5F) * size, size};
}

void SoftGrid::Pool(MatrixView maps, Index channels, std::span<float> out) const {
  const Matrix bands = Product(row_windows_, {maps.data(), shape_.height, shape_.width * maps.cols()});
  Matrix cells = Matrix::Uninitialised(side_, maps.cols());
  float* next = out.data();
  for (Index band = 0; band < side_; ++band) {
    MultiplySparseRows(col_windows_.Rows(0, side_), {bands.row(band).data(), shape_.width, maps.cols()},
                       cells);
    for (Index cell = 0; cell < side_; ++cell) next = std::copy_n(cells.row(cell).data(), channels, next);
  }
  SignedRoots(out, out);
  // What rounding leaves of a blank picture must not be blown up.
  if (Dot(out, out) < 1e-6F * static_cast<float>(out.size())) std::ranges::fill(out, 0);
  Normalise(out);
}

}  // namespace fewsight
