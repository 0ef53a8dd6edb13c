// From a file of boxes to the crops of a collection.
#pragma once

#include <vector>

#include "fewsight/features/describer.h"
#include "fewsight/io/collection.h"

namespace fewsight {

struct PlacedBoxes {
  std::vector<std::vector<Region>> regions;
  std::map<Index, std::string> unsearched;  // Items that must not pass for empty ones, with the reason.
};

// For each item, its boxes, clipped to the image. A bad box is added to the collection's skipped list; it is
// an error if most are bad.
PlacedBoxes ReadRegions(const Path& boxes, Collection& collection, Progress& progress);

}  // namespace fewsight
