#include "fewsight/math/kernel_ridge.h"

#include "fewsight/base/os/heap.h"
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

void Whiten(MutableView gram, double ridge) {
  constexpr double kRounding =
      1e-6;                       // Single precision cannot tell eigenvalues from 0 below 1e-7 of their sum.
  constexpr Index kLarge = 2500;  // From here on, the factor takes far longer than touching memory again.
  if (gram.rows() >= kLarge) ReleaseFreedMemory();
  ToWhiteningFactor(gram, ridge + kRounding * Trace(gram));
  if (gram.rows() >= kLarge) ReleaseFreedMemory();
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
  KernelRidge model{.sharpness = sharpness, .centres = std::move(centres)};
  // With thousands of centres these matrices set a job's peak of memory, so each takes the place of the last.
  Matrix to_features = Kernel(model.centres, model);
  Whiten(to_features, 1e-4);
  Matrix white = Product(Kernel(points, model), to_features);
  Matrix whitening = CrossProduct(white, white);
  Whiten(whitening, ridge);
  white = Product(white, whitening);  // The hat matrix is white white'.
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
