// The local features of one item, and their form in the cache.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/features/words/descriptors.h"

namespace fewsight {

// Of an image, a crop or a shot.
struct LocalFeatures {
  Where where;
  std::vector<float> row;          // The recipe's.
  std::vector<Descriptors> kinds;  // Their values are dropped once they have become words.
  std::vector<std::vector<std::int32_t>> words;
};

std::string PackLocalFeatures(const std::vector<LocalFeatures>& locals);
std::optional<std::vector<LocalFeatures>> UnpackLocalFeatures(
    std::string_view bytes);  // Nothing if they are cut.

}  // namespace fewsight
