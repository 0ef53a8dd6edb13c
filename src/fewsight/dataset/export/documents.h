// The exports that are one JSON file.
#pragma once

#include <string>

#include "fewsight/dataset/export/exported.h"

namespace fewsight {

std::string AsCoco(const Exported& exported);
std::string AsLabelStudio(const Exported& exported);

// `original` is the MegaDetector file that gave the boxes, or empty. All that it holds is kept.
std::string AsMegaDetector(const Exported& exported, const Path& original);

}  // namespace fewsight
