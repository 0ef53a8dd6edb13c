#include "fewsight/math/svm.h"

#include <cmath>

#include "fewsight/base/random.h"

namespace fewsight {

// Rows are centred without being copied. The intercept is the weight of a constant column, penalised only for
// its distance from an anchor. The anchor follows it after each epoch (the method of multipliers), so the
// penalty vanishes at the solution.
LinearSvm FitLinearSvm(const AnyMatrix& data, std::span<const Index> rows, std::span<const float> signs,
                       const SvmOptions& options, const Progress& progress) {
  const Index n = std::ssize(rows);
  const std::vector<float> mean = data.Mean(rows);
  const double mean_square = Dot(mean, mean);
  std::vector<double> along_mean(n);
  std::vector<double> squares(n);
  double constant = 1e-6;  // Its square.
  for (Index i = 0; i < n; ++i) {
    along_mean[i] = data.Dot(rows[i], mean);
    squares[i] =
        std::max(0.0, Dot(data.ValuesOf(rows[i]), data.ValuesOf(rows[i])) - 2 * along_mean[i] + mean_square);
    constant += 0.1 * squares[i] / static_cast<double>(n);
  }

  LinearSvm svm{.weights = std::vector<float>(data.cols()), .duals = std::vector<float>(n)};
  double balance = 0;  // The sum of signs * duals, which is 0 at the solution.
  double weights_along_mean = 0;
  double anchor = 0;
  double shrink_from = HUGE_VAL;
  Random random(options.seed);
  std::vector<Index> active = CountUpTo(n);
  for (int epoch = 0; epoch < options.max_epochs && !svm.converged; ++epoch) {
    progress.ThrowIfCancelled();
    const bool whole = std::ssize(active) == n;
    double violation = 0;
    std::vector<Index> still;
    for (const Index place : random.Sample(std::ssize(active), std::ssize(active))) {
      const Index i = active[place];
      const float sign = signs[rows[i]];
      const double cost = options.cost * (sign > 0 ? options.positive_weight : 1);
      const double softness = options.squared ? 0.5 / cost : 0;
      const double score = data.Dot(rows[i], svm.weights) - weights_along_mean +
                           balance * (mean_square - along_mean[i] + constant) + anchor;
      const double gradient = sign * score - 1 + softness * svm.duals[i];
      const auto dual =
          static_cast<float>(std::clamp(svm.duals[i] - gradient / (squares[i] + constant + softness), 0.0,
                                        options.squared ? HUGE_VAL : cost));
      const float change = sign * (dual - std::exchange(svm.duals[i], dual));
      if (change != 0 || std::abs(gradient) < shrink_from) still.push_back(i);
      if (change == 0) continue;
      violation = std::max(violation, std::abs(gradient));
      balance += change;
      weights_along_mean += change * along_mean[i];
      data.AddRowTo(rows[i], change, svm.weights);
    }
    anchor += constant * balance;
    const bool settled = std::max(violation, constant * std::abs(balance)) < options.tolerance;
    svm.converged = settled && whole;
    shrink_from = settled ? HUGE_VAL : violation / 2 + options.tolerance;
    active = settled ? CountUpTo(n) : std::move(still);
  }
  Axpy(static_cast<float>(-balance), mean, svm.weights);
  svm.intercept = static_cast<float>(anchor) - Dot(svm.weights, mean);
  return svm;
}

}  // namespace fewsight
