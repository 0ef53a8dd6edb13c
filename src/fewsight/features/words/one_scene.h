// Whether photos show one scene. Counts of words cannot tell, because they only say which photos are more
// alike than others.
#pragma once

#include <span>

#include "fewsight/features/words/descriptors.h"

namespace fewsight {

// Whether matching keypoints link most of some photos, each with its strongest keypoints first.
bool ShowOneScene(std::span<const Descriptors* const> photos);

}  // namespace fewsight
