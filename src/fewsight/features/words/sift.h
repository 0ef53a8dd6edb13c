// SIFT descriptors (Lowe, 2004): 4 x 4 cells of 8 directions.
#pragma once

#include <span>

#include "fewsight/features/words/descriptors.h"
#include "fewsight/features/words/scale_space.h"

namespace fewsight {

inline constexpr Index kSiftWidth = 128;

// Each keypoint is turned to each of its main directions, until there are `max_count` descriptors. With
// `roots` they are RootSIFT (Arandjelovic and Zisserman, 2012).
Descriptors DescribeKeypoints(const ScaleSpace& space, std::span<const Keypoint> keypoints, Index max_count,
                              bool roots);

// RootSIFT, one for each keypoint. Their places are known, so they are read with half the blur.
Descriptors DescribeUpright(const ScaleSpace& space, std::span<const Keypoint> keypoints);

// Upright RootSIFT every 8 pixels, with cells of 4 and of 8 pixels. Flat places have none.
Descriptors DescribeDensely(const Image& grey);

}  // namespace fewsight
