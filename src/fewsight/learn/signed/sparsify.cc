#include "fewsight/learn/signed/sparsify.h"

#include <cmath>

#include "fewsight/learn/signed/signs.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/simplex_qp.h"

namespace fewsight {
namespace {

// Columns that vary less than the median one are not blown up to its size.
ColumnScaling SoftlyStandardise(MatrixView rows) {
  ColumnMoments moments = MeasureColumns(rows);
  std::vector<float> varying = moments.deviation;
  std::erase(varying, 0.0F);
  std::ranges::sort(varying);
  const float floor = std::max(1e-36F, varying.empty() ? 1 : varying[varying.size() / 2]);
  for (float& deviation : moments.deviation) deviation = 1 / std::max(deviation, floor);
  return {std::move(moments.mean), std::move(moments.deviation)};
}

}  // namespace

SignedModel Sparsify(MatrixView rows, std::span<const int> classes, int class_count, Index k,
                     const Progress& progress) {
  constexpr int kSteps = 30;
  constexpr float kReach = 1.2F;
  LinearScorer scorer{.scaling = SoftlyStandardise(rows)};
  const Matrix scaled = scorer.scaling.Apply(rows);
  Matrix gaps = MeanGaps(scaled, classes, class_count);
  Matrix signs = SignsOf(gaps);
  for (float& gap : gaps.values()) gap = std::abs(gap);
  const Matrix strongest = BestVertices(gaps, {}, k);

  // The target's gap is a little above that of the k strongest features, so that k equal weights nearly reach
  // it.
  const Matrix membership = OneHot(classes, class_count);
  ColumnScaling to_target{MeasureColumns(membership).mean};
  for (Index c = 0; c < class_count; ++c)
    to_target.factor.push_back(kReach * Dot(strongest.row(c), gaps.row(c)));
  const SignedProgram program{
      .rows = scaled, .signs = signs, .k = k, .max_steps = kSteps, .start = strongest};
  scorer.weights = BestVertices(SupervisedWeights(program, to_target.Apply(membership), progress), {}, k);
  std::ranges::transform(scorer.weights.values(), signs.values(), scorer.weights.data(), std::multiplies());

  const Matrix responses = RowProducts(scorer.weights, scaled);
  const Matrix members = Transposed(membership);
  std::vector<float> gains;
  for (Index c = 0; c < class_count; ++c) {
    const std::span response = responses.row(c);
    gains.push_back(std::max(0.0F, Dot(response, members.row(c))) /
                    std::max(Dot(response, response), 1e-12F));
  }
  ScaleRows(scorer.weights, gains);
  scorer.offsets = std::move(to_target.centre);
  return {std::move(scorer), std::move(signs)};
}

}  // namespace fewsight
