// From BOXES to the data set of a detector.
#pragma once

#include <optional>
#include <vector>

#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/detect/dataset.h"
#include "fewsight/pipeline/given_boxes.h"

namespace fewsight {

struct AttachedBoxes {
  DetectionDataset dataset;  // It refers to the collection.
  std::vector<Index> items;  // For each of its photos.
};

// What a scanner can learn from.
struct BoxLimits {
  double smallest = 0;  // The root of a box's area.
  bool clicks = false;
};

// Only the photos that a person looked at. Errors name `boxes`. A box that cannot be used is added to the
// collection's skipped list, and its place is not taken for background.
AttachedBoxes AttachBoxes(const BoxesByItem& named, const std::string& boxes, Collection& collection,
                          std::optional<DeepRange> deep_range, BoxLimits limits, Progress& progress);

}  // namespace fewsight
