// From a file of boxes to the crops of a collection.
#pragma once

#include <vector>

#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_index.h"
#include "fewsight/features/region_finder.h"

namespace fewsight {

// Nothing if it has no area, or lies mostly outside.
std::optional<Region> PlaceOnImage(const Annotation& annotation, const ImageHeader& header);

struct PlacedAnnotation {
  const Annotation* annotation = nullptr;
  Region region;
};

struct PlacedAnnotations {
  std::vector<std::vector<PlacedAnnotation>> of_item;
  std::map<Index, std::string> unsearched;
};

// `read` is from the file `boxes`. Otherwise as ReadRegions.
PlacedAnnotations PlaceAnnotations(const Boxes& read, const std::string& boxes, Collection& collection,
                                   Progress& progress);

// For each item, its boxes, clipped to the image. A bad box is added to the collection's skipped list; it is
// an error if most are bad. Empty for whole images.
PlacedBoxes ReadRegions(const RegionSpec& spec, Collection& collection, Cache& cache, Progress& progress);

}  // namespace fewsight
