#include "fewsight/math/pca.h"

#include "fewsight/math/product.h"

namespace fewsight {

Eigensystem PrincipalAxes(MatrixView centred, Index count, Random& random) {
  constexpr Index kSpareAxes = 16;
  constexpr int kIterations = 2;
  constexpr float kRounding = 1e-6F;  // Of the largest variance.

  Matrix basis(centred.cols(), std::min({count + kSpareAxes, centred.rows(), centred.cols()}));
  for (float& value : basis.values()) value = static_cast<float>(random.Uniform() - 0.5);
  for (int i = 0; i < kIterations; ++i)
    basis = OrthonormalColumns(CrossProduct(centred, Product(centred, basis)));

  const Matrix reduced = Product(centred, basis);
  Eigensystem axes = SymmetricEigensystem(CrossProduct(reduced, reduced));
  const float floor = std::max(0.0F, kRounding * axes.values[0]);
  axes.values.resize(
      std::min(count, std::ranges::count_if(axes.values, [&](float value) { return value > floor; })));
  for (float& value : axes.values) value /= static_cast<float>(centred.rows());
  axes.vectors = Product(basis, axes.vectors.Cols(0, std::ssize(axes.values)));
  return axes;
}

}  // namespace fewsight
