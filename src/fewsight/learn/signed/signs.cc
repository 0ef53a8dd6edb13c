#include "fewsight/learn/signed/signs.h"

#include <cmath>

#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {

Matrix MeanGaps(MatrixView rows, std::span<const int> classes, int class_count) {
  Matrix gaps(class_count, rows.cols());
  std::vector<double> counts(class_count);
  for (const int c : classes) ++counts[c];
  // In double precision, so that a true tie stays one.
  ParallelFor(rows.cols(), 256, [&](Index begin, Index end) {
    BasicMatrix<double> sums(class_count, end - begin);
    for (Index i = 0; i < rows.rows(); ++i) {
      const std::span sum = sums.row(classes[i]);
      std::ranges::transform(sum, rows.Cols(begin, end).row(i), sum.begin(), std::plus());
    }
    for (Index j = 0; j < end - begin; ++j) {
      double total = 0;
      for (int c = 0; c < class_count; ++c) total += sums(c, j);
      for (int c = 0; c < class_count; ++c) {
        const double rest = static_cast<double>(rows.rows()) - counts[c];
        if (counts[c] > 0 && rest > 0)
          gaps(c, begin + j) = static_cast<float>(sums(c, j) / counts[c] - (total - sums(c, j)) / rest);
      }
    }
  });
  return gaps;
}

Matrix SignsOf(Matrix gaps) {
  for (float& value : gaps.values()) value = value < -1e-6F ? -1 : 1;
  return gaps;
}

Matrix SignAgreement(MatrixView signs) {
  Matrix known(signs);
  for (float& value : known.values()) value = std::abs(value);
  Matrix agreement = RowProducts(signs, signs);
  std::ranges::transform(
      agreement.values(), RowProducts(known, known).values(), agreement.data(),
      [](float balance, float shared) { return 0.5F + 0.5F * balance / std::max(shared, 1.0F); });
  return agreement;
}

}  // namespace fewsight
