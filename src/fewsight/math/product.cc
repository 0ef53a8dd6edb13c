#include "fewsight/math/product.h"

#include <cblas.h>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

Index RowsOf(MatrixView m, Layout layout) { return layout == Layout::kAsIs ? m.rows() : m.cols(); }
Index ColsOf(MatrixView m, Layout layout) { return layout == Layout::kAsIs ? m.cols() : m.rows(); }

MatrixView SliceRows(MatrixView m, Layout layout, Index begin, Index end) {
  return layout == Layout::kAsIs ? m.Rows(begin, end) : m.Cols(begin, end);
}

MatrixView SliceCols(MatrixView m, Layout layout, Index begin, Index end) {
  return layout == Layout::kAsIs ? m.Cols(begin, end) : m.Rows(begin, end);
}

// Cuts the longer side of the result.
Matrix Multiply(MatrixView a, Layout of_a, MatrixView b, Layout of_b) {
  Matrix out = Matrix::Uninitialised(RowsOf(a, of_a), ColsOf(b, of_b));
  const Index longer = std::max(out.rows(), out.cols());
  const Index block = std::clamp<Index>(RoundUp(longer / 8, 16), 128, 1024);
  ParallelFor(longer, block, [&](Index begin, Index end) {
    if (longer == out.rows()) {
      MultiplyBlock(SliceRows(a, of_a, begin, end), of_a, b, of_b, out.Rows(begin, end));
    } else {
      MultiplyBlock(a, of_a, SliceCols(b, of_b, begin, end), of_b, out.Cols(begin, end));
    }
  });
  return out;
}

}  // namespace

void MultiplyBlock(MatrixView a, Layout of_a, MatrixView b, Layout of_b, MutableView out, Into into) {
  const Index depth = ColsOf(a, of_a);
  Require(depth == RowsOf(b, of_b) && out.rows() == RowsOf(a, of_a) && out.cols() == ColsOf(b, of_b),
          "the shapes of a product must fit");
  if (out.empty()) return;
  const auto flag = [](Layout layout) { return layout == Layout::kAsIs ? CblasNoTrans : CblasTrans; };
  const auto size = [](Index value) { return static_cast<blasint>(value); };
  cblas_sgemm(CblasRowMajor, flag(of_a), flag(of_b), size(out.rows()), size(out.cols()), size(depth), 1,
              a.data(), size(std::max<Index>(a.stride(), 1)), b.data(), size(std::max<Index>(b.stride(), 1)),
              into == Into::kAdd ? 1 : 0, out.data(), size(out.stride()));
}

Matrix Product(MatrixView a, MatrixView b) { return Multiply(a, Layout::kAsIs, b, Layout::kAsIs); }

Matrix RowProducts(MatrixView a, MatrixView b) { return Multiply(a, Layout::kAsIs, b, Layout::kTransposed); }

Matrix CrossProduct(MatrixView a, MatrixView b) {
  Require(a.rows() == b.rows(), "the shapes of a product must fit");
  // A small result cannot be cut among threads, so they take ranges of rows, and their sums are added.
  constexpr Index kSpareValues = 1 << 20;
  const Index parts = std::clamp<Index>(kSpareValues / std::max<Index>(1, a.cols() * b.cols()), 1, 64);
  std::vector<Matrix> sums =
      ParallelMap(a.rows(), std::max<Index>(1024, CeilDiv(a.rows(), parts)), [&](Index begin, Index end) {
        return Multiply(a.Rows(begin, end), Layout::kTransposed, b.Rows(begin, end), Layout::kAsIs);
      });
  if (sums.empty()) return {a.cols(), b.cols()};
  for (std::size_t i = 1; i < sums.size(); ++i) AddScaled(sums[0], 1, sums[i]);
  return std::move(sums[0]);
}

}  // namespace fewsight
