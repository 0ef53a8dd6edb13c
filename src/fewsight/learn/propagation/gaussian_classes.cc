#include "fewsight/learn/propagation/gaussian_classes.h"

#include <cmath>
#include <numeric>

#include "fewsight/math/decompose.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {

Matrix GaussianLogLikelihoods(MatrixView points, MatrixView scatter, Matrix membership,
                              const Examples& examples) {
  constexpr double kShrinkage = 0.4;    // Towards a sphere, in mean variances.
  constexpr float kLabelsForHalf = 13;  // With this many, a class's labels have half the say in its mean.
  const Index classes = membership.cols();
  for (const Index row : examples.rows) std::ranges::fill(membership.row(row), 0);
  for (Index i = 0; i < examples.size(); ++i) membership(examples.rows[i], examples.classes[i]) = 1;
  const auto n = static_cast<float>(points.rows());
  std::vector<float> sizes = MeasureColumns(membership).mean;
  for (float& size : sizes) size = std::max(size * n, 1.0F);

  const Matrix sums = CrossProduct(membership, points);
  Matrix means(classes, points.cols());
  for (Index c = 0; c < classes; ++c) Axpy(1 / sizes[c], sums.row(c), means.row(c));
  Matrix within(scatter);
  AddScaled(within, -1, CrossProduct(means, sums));
  Scale(within, 1 / n);
  // Copies with different labels count twice, which can take `within` below zero; the last term covers that.
  const double ridge = kShrinkage * std::max(0.0, Trace(within)) / static_cast<double>(within.rows()) + 1e-6 +
                       std::max(0.0, std::reduce(sizes.begin(), sizes.end(), 0.0) / n - 1);
  const Matrix whitening = WhiteningFactor(within, ridge);
  const auto typical =
      static_cast<float>(std::max(0.0, Trace(CrossProduct(whitening, Product(within, whitening)))));

  const std::vector<float> labelled = examples.CountByClass();
  const Matrix labelled_sums = CrossProduct(OneHot(examples.classes, classes), Gather(points, examples.rows));
  std::vector<float> pull(classes);  // Of one member on the mean.
  std::vector<float> offsets(classes);
  for (Index c = 0; c < classes; ++c) {
    const float say = labelled[c] / (labelled[c] + kLabelsForHalf);
    Scale(means.Rows(c, c + 1), 1 - say);
    Axpy(say / labelled[c], labelled_sums.row(c), means.row(c));
    pull[c] = (1 - say) / sizes[c];
    // A mean from few rows is further from every point than the true one, by its variance.
    offsets[c] = 0.5F * typical * (say * say / labelled[c] + (1 - say * say) / sizes[c]);
  }
  const Matrix white_means = Product(means, whitening);
  for (Index c = 0; c < classes; ++c) offsets[c] -= 0.5F * Dot(white_means.row(c), white_means.row(c));

  Matrix scores = RowProducts(points, RowProducts(white_means, whitening));
  ForEachRow(scores, [&](Index i) {
    const std::span row = scores.row(i);
    for (Index c = 0; c < classes; ++c) {
      const float rest = 1 - std::min(membership(i, c) * pull[c], 0.5F);
      row[c] += offsets[c] - 0.5F * typical * (1 / (rest * rest) - 1);
    }
    const float best = std::ranges::max(row);
    for (float& value : row) value -= best;
  });
  return scores;
}

}  // namespace fewsight
