// Turning a score into a probability (Platt, 1999).
#pragma once

#include <cmath>
#include <span>

namespace fewsight {

struct Logistic {
  float slope = 0;
  float offset = 0;

  float operator()(float score) const { return 1 / (1 + std::exp(-slope * score - offset)); }
};

// Maximum likelihood for targets in 0..1, with a slope of at least 0, and a weak prior that keeps it finite.
Logistic FitLogistic(std::span<const float> scores, std::span<const float> targets);

}  // namespace fewsight
