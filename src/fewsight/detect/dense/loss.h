// What a head should answer in each cell, and the gradient of its loss.
#pragma once

#include "fewsight/detect/average_precision.h"
#include "fewsight/detect/dense/head.h"

namespace fewsight {

// A cell near the centre of an object.
struct Positive {
  Index cell = 0;
  int label = 0;
  float bell = 0;                    // A Gaussian on the object, which is 1 in its most central cell.
  float share = 0;                   // Of the object's whole bell.
  std::array<float, 4> distances{};  // To its left, top, right and bottom.
};

struct Targets {
  std::vector<Positive> positives;
  Matrix weights;  // cells x classes, in the class loss.
};

// `objects` are in cells from the corner of the grid, and may lie off it.
Targets MakeTargets(std::span<const GroundTruthBox> objects, Index rows, Index cols, Index classes);

// The factors that make the two losses means over the objects of a whole step.
struct LossScales {
  float classes = 1;
  float boxes = 1;
};
LossScales ScalesFor(std::span<const Targets> step);

// By the head's output. Boxes have the generalised IoU loss (Rezatofighi et al., 2019). A class's probability
// p is drawn to t = bell x IoU, so that good boxes rank first; the gradient by its logit is (p - t) |p - t|,
// which as in the focal loss all but ignores the many easy cells.
Matrix LossGradient(const HeadShape& shape, const Matrix& output, const Targets& targets, LossScales scales);

// The probabilities of the classes: cells x classes.
Matrix Probabilities(const HeadShape& shape, const Matrix& output);

}  // namespace fewsight
