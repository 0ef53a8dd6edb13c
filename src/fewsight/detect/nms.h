// Detections, and non-maximum suppression (NMS).
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/image.h"

namespace fewsight {

struct Detection {
  Box box;
  float score = 0;
  float confidence = 0;
  int label = 0;
};

// Positions of at most `max_count`, best first, none of whose IoU with a better one is above `max_iou`.
std::vector<Index> NonMaxSuppression(std::span<const Detection> found, double max_iou, Index max_count);

// Lowers the score of each box that lies mostly inside a good and better one, or around it: that is usually a
// part of the same object. They come best first, and stay so.
void PenaliseNested(std::vector<Detection>& found);

}  // namespace fewsight
