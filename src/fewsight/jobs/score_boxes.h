// fewsight score, for detections.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/records.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

struct ClassPrecision {
  std::string name;
  Index boxes = 0;
  double voc = 0;   // At an overlap of a half, over all points.
  double coco = 0;  // Over overlaps from 0.5 to 0.95, of at most 100 boxes a photo.
  double coco_half = 0;
};

// On the photos that both the results and `truth`, which is BOXES, name. For each class of the truth.
std::vector<ClassPrecision> ScoreBoxes(std::span<const Answer> answers, const Path& results,
                                       const TableSource& truth, Progress& progress);

}  // namespace fewsight
