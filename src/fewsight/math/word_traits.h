// How topics treat one kind of word.
#pragma once

namespace fewsight {

struct WordTraits {
  float weight = 1;        // Beside the other kinds, and the vectors.
  float min_noise = 0;     // See WeightedChannel.
  float near_copy = 0.9F;  // The cosine of two items' words from which they may be copies.
};

}  // namespace fewsight
