// From the ensemble's scores to one answer for each node, with the features of its confidence.
#pragma once

#include <array>
#include <vector>

#include "fewsight/learn/propagation/pool.h"

namespace fewsight {

// What speaks for one node's answer.
enum ConfidenceFeature {
  kMargin,  // Over the second best class, in the weighted sum of the ensemble's members.
  kRootMargin,
  kKernelMargin,  // Of one member, for the answer and against its own best other class.
  kGaussianMargin,
  kRegionMargin,
  kNearestLabel,
  kAlways,  // 1.
  kConfidenceFeatures,
};

// What says how hard the whole collection is. Each is about 0 for a typical one, and bounded.
enum DifficultyFeature {
  kConstant,
  kLabelsPerClass,
  kClassCount,
  kCut,           // How much of the graph lies on the borders between classes.
  kDisagreement,  // Between the kernel and the answers.
  kHeldOutErrors,
  kDifficultyFeatures,
};

struct EnsembleVote {
  std::vector<int> answers;
  Matrix evidence;  // nodes x kConfidenceFeatures.
  std::array<float, kDifficultyFeatures> difficulty{};
};

// `examples` are nodes.
EnsembleVote VoteOnClasses(const Pool& pool, const Examples& examples, Progress& progress);

}  // namespace fewsight
