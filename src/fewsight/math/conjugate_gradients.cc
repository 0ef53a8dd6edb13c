#include "fewsight/math/conjugate_gradients.h"

#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr int kMaxSteps = 300;

PanelRow Filled(float value) {
  PanelRow row;
  row.fill(value);
  return row;
}

template <class Body>
PanelRow SumOverBlocks(Index rows, const Body& body) {
  PanelRow total{};
  for (const PanelRow& part : ParallelMap(rows, 512, body)) Axpy(1, part, total);
  return total;
}

PanelRow Ratio(const PanelRow& top, const PanelRow& bottom, float sign) {
  PanelRow ratio;
  for (Index c = 0; c < kPanelWidth; ++c) ratio[c] = bottom[c] > 1e-30F ? sign * top[c] / bottom[c] : 0;
  return ratio;
}

void SolvePanel(const SparseMatrix& s, float shift, float tolerance, MutableView rhs,
                const Progress& progress) {
  const Index n = s.rows();
  Matrix x(n, kPanelWidth);
  Matrix residual(n, kPanelWidth);
  Matrix direction(n, kPanelWidth);
  Matrix image = Matrix::Uninitialised(n, kPanelWidth);
  const PanelRow one = Filled(1);
  ForEachRow(rhs, [&](Index i) { std::ranges::copy(rhs.row(i), residual.row(i).begin()); });

  PanelRow size = SumOverBlocks(n, [&](Index a, Index b) {
    return CombinePanels(one, direction.Rows(a, b), one, residual.Rows(a, b), residual.Rows(a, b));
  });
  const PanelRow first = size;
  for (int iteration = 0; iteration < kMaxSteps; ++iteration) {
    progress.ThrowIfCancelled();
    const PanelRow curvature = SumOverBlocks(n, [&](Index a, Index b) {
      MultiplySparseRows(s.Rows(a, b), direction, image.Rows(a, b));
      return CombinePanels(Filled(-1), image.Rows(a, b), Filled(shift), direction.Rows(a, b),
                           direction.Rows(a, b));
    });
    const PanelRow step = Ratio(size, curvature, 1);
    const PanelRow back = Ratio(size, curvature, -1);
    const PanelRow previous = std::exchange(size, SumOverBlocks(n, [&](Index a, Index b) {
                                              return CombinePanels(one, residual.Rows(a, b), back,
                                                                   image.Rows(a, b), residual.Rows(a, b));
                                            }));
    const PanelRow carry = Ratio(size, previous, 1);
    ParallelFor(n, 512, [&](Index a, Index b) {
      CombinePanels(one, x.Rows(a, b), step, direction.Rows(a, b), x.Rows(a, b));
      CombinePanels(carry, direction.Rows(a, b), one, residual.Rows(a, b), residual.Rows(a, b));
    });
    if (std::ranges::equal(size, first,
                           [&](float now, float start) { return now <= tolerance * tolerance * start; }))
      break;
  }
  ForEachRow(rhs, [&](Index i) { std::ranges::copy(x.row(i).first(rhs.cols()), rhs.row(i).begin()); });
}

}  // namespace

void SolveShifted(const SparseMatrix& s, float shift, float tolerance, MutableView rhs,
                  const Progress& progress) {
  for (Index col = 0; col < rhs.cols(); col += kPanelWidth) {
    SolvePanel(s, shift, tolerance, rhs.Cols(col, std::min(col + kPanelWidth, rhs.cols())), progress);
  }
}

}  // namespace fewsight
