// A graph of each item's most similar ones, in units of the noise between unrelated items. Time and memory
// are linear in the items.
#pragma once

#include <span>

#include "fewsight/base/progress.h"
#include "fewsight/base/random.h"
#include "fewsight/learn/topics/channel.h"

namespace fewsight {

struct WeightedChannel {
  const Channel* rows = nullptr;  // Of length 1, or 0.
  float weight = 1;
  float min_noise =
      0;  // In cosines. Where unrelated items share next to nothing, this keeps a stray word small.
};

struct SimilarityGraph {
  BasicMatrix<std::int32_t> nearest;  // Up to 31 other items for each, most similar first.
  Matrix strength;                    // Of those links.
  Matrix sketch;                      // Unit rows, whose cosines follow the similarity broadly.
};

// Of at least three items. Up to some thousands it compares all pairs; beyond, those that are near in the
// sketch or share rare words.
SimilarityGraph BuildSimilarityGraph(std::span<const WeightedChannel> channels, Random& random,
                                     Progress& progress);

}  // namespace fewsight
