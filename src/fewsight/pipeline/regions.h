// From a file of boxes to the crops of a collection.
#pragma once

#include <vector>

#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_memory.h"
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

// Gives the boxes the ids that their pictures have now, and leaves out those that wait. Returns a row for
// each photo that the file names, with the time at which its boxes last changed.
std::vector<Statement> FollowPictures(Boxes& read, const TableSource& source, IdMemory& memory,
                                      Progress& progress);

// `read` is from the file `boxes`. Otherwise as ReadRegions.
PlacedAnnotations PlaceAnnotations(const Boxes& read, const std::string& boxes, Collection& collection,
                                   Progress& progress);

// For each item, its boxes, clipped to the image. A bad box is added to the collection's skipped list; it is
// an error if most are bad. Empty for whole images.
PlacedBoxes ReadRegions(const RegionSpec& spec, Collection& collection, IdMemory& memory, Cache& cache,
                        Progress& progress);

}  // namespace fewsight
