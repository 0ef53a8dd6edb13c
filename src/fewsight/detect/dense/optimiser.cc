#include "fewsight/detect/dense/optimiser.h"

#include <cmath>

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr float kMomentum = 0.9F;
constexpr float kSquaresMomentum = 0.99F;

Matrix Times(const Matrix& a, const Matrix& b, Layout of_a = Layout::kAsIs) {
  Matrix out = Matrix::Uninitialised(of_a == Layout::kAsIs ? a.rows() : a.cols(), b.cols());
  MultiplyBlock(a, of_a, b, Layout::kAsIs, out);
  return out;
}

// It overwrites the gradient.
void MuonStep(Matrix& gradient, Matrix& mean, float rate, Matrix& weights) {
  const std::span values = gradient.values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float recent = mean.data()[i] = kMomentum * mean.data()[i] + (1 - kMomentum) * values[i];
    values[i] = kMomentum * recent + (1 - kMomentum) * values[i];  // Nesterov's look ahead.
  }
  const float gain = std::sqrt(std::max(1.0F, float(weights.cols()) / float(weights.rows())));
  Axpy(-rate * kSteps.decay, weights.values(), weights.values());
  Axpy(-rate * gain, Orthogonalised(gradient).values(), weights.values());
}

void AdamStep(const Matrix& gradient, Matrix& mean, Matrix& squares, int steps, float rate, float decay,
              Matrix& weights) {
  const auto mean_gain = static_cast<float>(1 / (1 - std::pow(kMomentum, steps)));
  const auto square_gain = static_cast<float>(1 / (1 - std::pow(kSquaresMomentum, steps)));
  for (std::size_t i = 0; i < gradient.values().size(); ++i) {
    const float value = gradient.data()[i];
    const float recent = mean.data()[i] = kMomentum * mean.data()[i] + (1 - kMomentum) * value;
    const float square = squares.data()[i] =
        kSquaresMomentum * squares.data()[i] + (1 - kSquaresMomentum) * value * value;
    float& weight = weights.data()[i];
    weight -= rate * (decay * weight + mean_gain * recent / (std::sqrt(square_gain * square) + 1e-8F));
  }
}

}  // namespace

// A Newton-Schulz round multiplies X by a polynomial in X'X. The rounds are run on that small matrix alone,
// and X is multiplied once, by their product.
Matrix Orthogonalised(const Matrix& matrix) {
  constexpr int kRounds = 4;
  constexpr float kPolynomial[] = {3.4445F, -4.775F, 2.0315F};
  if (matrix.rows() < matrix.cols()) return Transposed(Orthogonalised(Transposed(matrix)));
  const float squared_norm = Dot(matrix.values(), matrix.values()) + 1e-20F;
  Matrix gram = Times(matrix, matrix, Layout::kTransposed);
  for (float& value : gram.values()) value /= squared_norm;
  Matrix all_rounds;
  for (int round = 0; round < kRounds; ++round) {
    Matrix factor = Times(gram, gram);
    for (float& value : factor.values()) value *= kPolynomial[2];
    Axpy(kPolynomial[1], gram.values(), factor.values());
    for (Index i = 0; i < factor.rows(); ++i) factor(i, i) += kPolynomial[0];
    if (round + 1 < kRounds) gram = Times(factor, Times(gram, factor));
    all_rounds = round == 0 ? std::move(factor) : Times(all_rounds, factor);
  }
  for (float& value : all_rounds.values()) value /= std::sqrt(squared_norm);
  return Times(matrix, all_rounds);
}

void Optimiser::Step(std::span<Head> parts, float pace, Head& head) {
  ++steps_;
  ParallelEach(Head::kParts, [&](Index i) {
    for (Matrix Layer::* const array : {&Layer::weights, &Layer::bias}) {
      Matrix& gradient = parts[0].layers[i].*array;
      for (const Head& part : parts.subspan(1)) Axpy(1, (part.layers[i].*array).values(), gradient.values());
      const bool bias = array == &Layer::bias;
      if (bias || i >= Head::kPatchOutput) {
        AdamStep(gradient, means_.layers[i].*array, squares_.layers[i].*array, steps_,
                 pace * kSteps.adam_rate, bias ? 0 : kSteps.decay, head.layers[i].*array);
      } else {
        MuonStep(gradient, means_.layers[i].weights, pace * kSteps.muon_rate, head.layers[i].weights);
      }
      for (Head& part : parts) std::ranges::fill((part.layers[i].*array).values(), 0);
    }
  });
}

}  // namespace fewsight
