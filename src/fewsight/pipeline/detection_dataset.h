// From BOXES to the data set of a detector.
#pragma once

#include <optional>
#include <vector>

#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/detect/dataset.h"

namespace fewsight {

struct AttachedBoxes {
  DetectionDataset dataset;  // It refers to the collection.
  std::vector<Index> items;  // For each of its photos.
};

// Only the photos that BOXES names. A box that cannot be used is added to the collection's skipped list, and
// its place is not taken for background.
AttachedBoxes AttachBoxes(std::span<const TableSource> files, Collection& collection,
                          std::optional<DeepRange> deep_range, Progress& progress);

// For each photo that the files name, the boxes of the last that does, as rows of results. Those that teach
// nothing repeat their guess. A file that is gone is passed over with a note.
std::map<Index, std::vector<Answer>> GivenBoxes(std::vector<TableSource> files, Collection& collection,
                                                Progress& progress);

}  // namespace fewsight
