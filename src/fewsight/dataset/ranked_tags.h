// ranked-tags.csv: id,tag,score, with the likeliest tags of each photo or bag first.
#pragma once

#include <map>
#include <span>
#include <string>

#include "fewsight/formats/file.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// `scores` is ids x tags. Each id gets its best 300 tags, unless all its scores are 0.
std::string FormatRankedTags(std::span<const std::string> ids, std::span<const std::string> tags,
                             MatrixView scores);

bool IsRankedTags(const Path& path);
std::map<std::string, std::map<std::string, float>> ReadRankedTags(const Path& path);  // By id, then by tag.

}  // namespace fewsight
