// Regions that no file gives: faces, or the tiles of a grid.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fewsight/features/collection_extractor.h"

namespace fewsight {

struct PlacedBoxes {
  std::vector<std::vector<Region>> regions;  // For each item.
  std::map<Index, std::string> unsearched;   // Items that must not pass for empty ones, with the reason.
};

// Of the first `count` images.
PlacedBoxes FindFaceRegions(const ImageSet& images, Index count, Cache& cache, Progress& progress);
PlacedBoxes CutIntoTiles(const ImageSet& images, Index count, Progress& progress);

}  // namespace fewsight
