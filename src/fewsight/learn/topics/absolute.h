// What can be said of unit vectors whose cosine is near 0 for unrelated items, as dinov2's is, without
// comparing them with the rest of their collection.
#pragma once

#include <vector>

#include "fewsight/learn/topics/grouping.h"
#include "fewsight/math/similarity_traits.h"

namespace fewsight {

// Links between items that are plainly unrelated fade, however they stand out from the rest.
void FadeUnrelated(MatrixView vectors, const CosineThresholds& cosines, SimilarityGraph& similarity);

// A group of the same thing is significant however few the items, and a small one of loosely related things
// is not.
void JudgeGroups(MatrixView vectors, const CosineThresholds& cosines, const SimilarityGraph& similarity,
                 std::vector<Group>& groups);

bool ShowOneSubject(MatrixView vectors, const CosineThresholds& cosines);

}  // namespace fewsight
