#include "fewsight/math/softmax_fit.h"

#include <cmath>
#include <numeric>

#include "fewsight/math/decompose.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr double kPenalty = 0.01;  // On half the squares of the weights.

struct Slopes {
  double gain = 0;
  std::vector<double> gradient;
  BasicMatrix<double> curvature;

  explicit Slopes(Index size = 0) : gradient(size), curvature(size, size) {}
};

Slopes Evaluate(std::span<const float> base, MatrixView scores, MatrixView scales,
                const SparseMatrix& targets, std::span<const double> weights) {
  const Index size = std::ssize(weights);
  const std::vector<Slopes> parts =
      ParallelMap(scores.rows(), RowsPerBlock(scores.cols()), [&](Index begin, Index end) {
        Slopes part(size);
        Matrix terms(size, scores.cols());
        std::ranges::copy(base, terms.row(0).begin());
        std::vector<float> odds(scores.cols());
        std::vector<float> weighted(scores.cols());
        std::vector<double> means(size);
        for (Index i = begin; i < end; ++i) {
          const double mass = std::reduce(targets.ValuesOf(i).begin(), targets.ValuesOf(i).end());
          if (mass < 1e-4) continue;
          std::ranges::fill(odds, 0);
          for (Index t = 0; t < size; ++t) {
            if (t > 0)
              std::ranges::transform(scores.row(i), scales.row(t - 1), terms.row(t).begin(),
                                     std::multiplies());
            Axpy(static_cast<float>(weights[t]), terms.row(t), odds);
          }
          const float top = Maximum(odds);
          part.gain += targets.Dot(i, odds) - mass * top;
          Exp(1, -top, odds);
          const double sum = Sum(odds);
          part.gain -= mass * std::log(sum);
          for (Index t = 0; t < size; ++t) {
            means[t] = Dot(terms.row(t), odds) / sum;
            part.gradient[t] += targets.Dot(i, terms.row(t)) - mass * means[t];
            std::ranges::transform(
                terms.row(t), odds, weighted.begin(),
                [&, mean = float(means[t])](float term, float odd) { return (term - mean) * odd; });
            for (Index u = 0; u <= t; ++u)
              part.curvature(u, t) = part.curvature(t, u) += mass * Dot(weighted, terms.row(u)) / sum;
          }
        }
        return part;
      });
  Slopes total(size);
  for (const Slopes& part : parts) {
    total.gain += part.gain;
    for (Index t = 0; t < size; ++t) total.gradient[t] += part.gradient[t];
    for (Index e = 0; e < size * size; ++e) total.curvature.values()[e] += part.curvature.values()[e];
  }
  for (Index t = 0; t < size; ++t) {
    total.gain -= kPenalty / 2 * weights[t] * weights[t];
    total.gradient[t] -= kPenalty * weights[t];
  }
  return total;
}

std::vector<double> NewtonStep(const Slopes& at) {
  Matrix curvature(at.curvature.rows(), at.curvature.cols());
  std::ranges::copy(at.curvature.values(), curvature.values().begin());
  const Eigensystem system = SymmetricEigensystem(curvature);
  std::vector<double> step(at.gradient.size());
  for (Index e = 0; e < curvature.rows(); ++e) {
    double along = 0;
    for (Index t = 0; t < curvature.rows(); ++t) along += system.vectors(t, e) * at.gradient[t];
    for (Index t = 0; t < curvature.rows(); ++t)
      step[t] += system.vectors(t, e) * along / (std::max(0.0F, system.values[e]) + kPenalty);
  }
  return step;
}

}  // namespace

void FitSoftmax(std::span<const float> base, MatrixView scores, MatrixView scales,
                const SparseMatrix& targets, std::vector<double>& weights) {
  constexpr int kSteps = 3;
  constexpr double kSmall = 1e-2;
  Slopes here = Evaluate(base, scores, scales, targets, weights);
  for (int i = 0; i < kSteps; ++i) {
    for (std::vector<double> step = NewtonStep(here);;) {
      if (!std::ranges::any_of(step,
                               [](double value) { return std::abs(value) > kSmall && std::isfinite(value); }))
        return;
      std::vector<double> trial = weights;
      for (std::size_t t = 0; t < step.size(); ++t) trial[t] += std::exchange(step[t], step[t] / 2);
      Slopes there = Evaluate(base, scores, scales, targets, trial);
      if (!(there.gain >= here.gain)) continue;
      here = std::move(there);
      weights = std::move(trial);
      break;
    }
  }
}

}  // namespace fewsight
