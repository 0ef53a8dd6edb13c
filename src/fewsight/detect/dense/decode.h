// From the answers of heads in each cell to a few detections.
#pragma once

#include "fewsight/detect/dense/head.h"
#include "fewsight/detect/dense/tiles.h"
#include "fewsight/detect/nms.h"

namespace fewsight {

// The objects that a tile answers for, in the photo's pixels. `answers` is like a head's output, with
// probabilities in the place of the logits, and so are the scores.
std::vector<Detection> DecodeTile(const HeadShape& shape, const Matrix& answers, const Tile& tile,
                                  const Box& frame);

// Soft NMS across all tiles of a photo: a score falls with the overlap of a better box of its class. Scores
// become log odds. Class by class, best first.
std::vector<Detection> MergeTiles(std::vector<Detection> found);

}  // namespace fewsight
