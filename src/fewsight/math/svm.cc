#include "fewsight/math/svm.h"

#include <cmath>

#include "fewsight/base/random.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {

// The intercept is the weight of a constant column, penalised only for its distance from an anchor. The
// anchor follows it after each epoch (the method of multipliers), so the penalty vanishes at the solution.
LinearSvm FitLinearSvm(MatrixView rows, std::span<const float> signs, const SvmOptions& options,
                       const Progress& progress) {
  const Index n = rows.rows();
  const ColumnScaling centring{MeasureColumns(rows).mean, std::vector<float>(rows.cols(), 1)};
  const Matrix x = centring.Apply(rows);
  std::vector<float> squares(n);
  const double total = SumOverRows(x, [&](Index i) { return squares[i] = Dot(x.row(i), x.row(i)); });
  const float constant =
      std::max(1e-6F, static_cast<float>(0.1 * total / static_cast<double>(n)));  // Its square.

  LinearSvm svm{.weights = std::vector<float>(rows.cols())};
  std::vector<float> duals(n);
  double balance = 0;  // The sum of signs * duals, which is 0 at the solution.
  double anchor = 0;
  Random random(options.seed);
  for (int epoch = 0; epoch < options.most_epochs && !svm.converged; ++epoch) {
    progress.ThrowIfCancelled();
    float violation = 0;
    for (const Index i : random.Sample(n, n)) {
      const float gradient =
          signs[i] * (Dot(svm.weights, x.row(i)) + static_cast<float>(anchor + constant * balance)) - 1;
      const float change =
          std::clamp(duals[i] - gradient / (squares[i] + constant), 0.0F, options.cost) - duals[i];
      if (change == 0) continue;
      violation = std::max(violation, std::abs(gradient));
      duals[i] += change;
      balance += change * signs[i];
      Axpy(change * signs[i], x.row(i), svm.weights);
    }
    anchor += constant * balance;
    svm.converged = std::max<double>(violation, constant * std::abs(balance)) < options.tolerance;
  }
  svm.intercept = static_cast<float>(anchor) - Dot(svm.weights, centring.centre);
  return svm;
}

}  // namespace fewsight
