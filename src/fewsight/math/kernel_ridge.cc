#include "fewsight/math/kernel_ridge.h"

#include "fewsight/math/decompose.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

Matrix Kernel(MatrixView points, const KernelRidge& model) {
  Matrix values = RowProducts(points, model.centres);
  ForEachRow(values, [&](Index i) { Exp(model.sharpness, -model.sharpness, values.row(i)); });
  return values;
}

}  // namespace

Matrix KernelRidge::Predict(MatrixView points) const {
  Matrix out = Matrix::Uninitialised(points.rows(), weights.cols());
  ParallelFor(points.rows(), 128, [&](Index begin, Index end) {
    MultiplyBlock(Kernel(points.Rows(begin, end), *this), Layout::kAsIs, weights, Layout::kAsIs,
                  out.Rows(begin, end));
  });
  return out;
}

KernelRidgeFit FitKernelRidge(MatrixView points, MatrixView targets, Matrix centres, float sharpness,
                              float ridge) {
  // Single precision cannot tell eigenvalues from 0 below about 1e-7 of their sum.
  const auto rounding = [](const Matrix& gram) { return 1e-6 * Trace(gram); };
  KernelRidge model{.sharpness = sharpness, .centres = std::move(centres)};
  const Matrix among_centres = Kernel(model.centres, model);
  const Matrix to_features = WhiteningFactor(among_centres, 1e-4 + rounding(among_centres));
  const Matrix features = Product(Kernel(points, model), to_features);
  const Matrix gram = CrossProduct(features, features);
  const Matrix whitening = WhiteningFactor(gram, ridge + rounding(gram));
  const Matrix white = Product(features, whitening);  // The hat matrix is white white'.
  const Matrix coefficients = CrossProduct(white, targets);
  model.weights = Product(to_features, Product(whitening, coefficients));

  Matrix left_out = Product(white, coefficients);
  ForEachRow(left_out, [&](Index i) {
    const float leverage = std::min(Dot(white.row(i), white.row(i)), 0.999F);
    for (Index c = 0; c < left_out.cols(); ++c)
      left_out(i, c) = (left_out(i, c) - leverage * targets(i, c)) / (1 - leverage);
  });
  return {std::move(model), std::move(left_out)};
}

}  // namespace fewsight
