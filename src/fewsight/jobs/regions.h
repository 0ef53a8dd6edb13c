// From a file of boxes to the crops of a collection.
#pragma once

#include <vector>

#include "fewsight/features/found_regions.h"
#include "fewsight/io/collection.h"

namespace fewsight {

// For each item, its boxes, clipped to the image. A bad box is added to the collection's skipped list; it is
// an error if most are bad.
PlacedBoxes ReadRegions(const Path& boxes, Collection& collection, Cache& cache, Progress& progress);

// "faces" and "grid" are no files: those regions are found.
inline bool AreFound(const Path& regions) { return regions == "faces" || regions == "grid"; }

}  // namespace fewsight
