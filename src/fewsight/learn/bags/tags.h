// The default method for tags: MIMLCA's whitened least squares with a ridge, leave-one-out scores, soft
// assignments, and the answer "none of these".
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/learn/bags/tagger.h"

namespace fewsight {

struct TagOptions {
  std::optional<Kernel> kernel;  // By default Matern's for fewer than 512 features, and linear for more.
  std::uint64_t seed = 0;
};

// At least one bag must have a row and a tag. A bag without tags says that its rows are none of them.
Tagged LearnTags(MatrixView features, const Bags& bags, const TagOptions& options, Progress& progress);

}  // namespace fewsight
