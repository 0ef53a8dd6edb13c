// The default method: labels for a whole pool from a few examples.
#pragma once

#include <array>
#include <vector>

#include "fewsight/learn/pool/opinions.h"

namespace fewsight {

struct Propagation {
  Predictions predictions;     // For each row. Examples keep their class, with confidence 1.
  std::vector<float> novelty;  // For each row: high if it is unlike every example. A ranking, not a probability.
};

// `examples` are rows, with at least one in each of at least two classes.
Propagation Propagate(const Pool& pool, const Examples& examples, Progress& progress);

// What speaks for one node's answer.
enum Evidence {
  kMargin,  // Over the second best class, in the weighted sum of the opinions.
  kRootMargin,
  kKernelMargin,  // Of the kernel opinion, for the answer and against its own best other class.
  kBlobMargin,
  kRegionMargin,
  kNearestLabel,
  kEvidenceCount,
};

struct Verdict {
  int answer = 0;
  std::array<float, kEvidenceCount> evidence{};
};

// The sum of the opinions, with weights that the clues set.
std::vector<Verdict> Weigh(const Opinions& opinions);

}  // namespace fewsight
