#include "fewsight/math/logistic.h"

#include <algorithm>

#include "fewsight/math/kernels.h"

namespace fewsight {

Logistic FitLogistic(std::span<const float> scores, std::span<const float> targets) {
  constexpr double kPrior = 0.05;
  const double unit = std::max(1e-20, std::sqrt(Dot(scores, scores) / static_cast<double>(scores.size())));
  double slope = 0;  // For scores divided by `unit`.
  double offset = 0;
  for (int step = 0; step < 50; ++step) {
    double by_slope = -kPrior * slope;
    double by_offset = -kPrior * offset;
    double xx = kPrior;
    double x1 = 0;
    double ones = kPrior;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double x = scores[i] / unit;
      const double p = 1 / (1 + std::exp(-slope * x - offset));
      by_slope += (targets[i] - p) * x;
      by_offset += targets[i] - p;
      xx += p * (1 - p) * x * x;
      x1 += p * (1 - p) * x;
      ones += p * (1 - p);
    }
    // Newton's step, kept short. The offset takes its best step for the slope's.
    const double to_slope =
        std::clamp((ones * by_slope - x1 * by_offset) / (xx * ones - x1 * x1), -std::min(slope, 2.0), 2.0);
    const double to_offset = std::clamp((by_offset - x1 * to_slope) / ones, -2.0, 2.0);
    slope += to_slope;
    offset += to_offset;
    if (std::abs(to_slope) + std::abs(to_offset) < 1e-4) break;
  }
  return {static_cast<float>(slope / unit), static_cast<float>(offset)};
}

}  // namespace fewsight
