// Why each group is a topic: its non-negative sparse component.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/topics/grouping.h"
#include "fewsight/learn/topics/scorer.h"

namespace fewsight {

// Fills in the scorer's components, gains, offsets and thresholds. `weights` has one for each part. Returns
// each member's interference with its topic as a new item would have it: by a component made without it.
std::vector<float> FitComponents(std::span<const Channel> rows, std::span<const float> weights,
                                 std::span<const Group> groups, Index words, Random& random,
                                 TopicScorer& scorer);

}  // namespace fewsight
