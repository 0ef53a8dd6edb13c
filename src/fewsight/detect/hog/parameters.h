// The HOG detector's tuned constants. A score is an SVM's: objects are near 1, and background is below -1.
#pragma once

#include "fewsight/base/index.h"

namespace fewsight {

// The shapes of templates, and the sizes that they look for.
struct TemplateParameters {
  double cells = 64;           // More tell more detail, and miss small objects.
  double cells_if_small = 48;  // For a class with objects under `small_side` pixels.
  float small_side = 25;       // The root of a box's area.
  std::size_t min_boxes_for_three =
      60;                          // Three shapes fit better than one, but each gets a third of the boxes.
  float min_aspect_spread = 0.3F;  // In log aspect, for three shapes to be worth their time.
  double aspect_slack = 0.15;      // A box also teaches a shape that fits it this much worse.
  double smaller = 0.8;            // Than the smallest boxes. Wider ranges find more, in more time.
  double larger = 1.5;             // Than the largest.
  double max_enlarged = 1.75;      // Of a photo. Time grows with its square.
};
inline constexpr TemplateParameters kTemplates;

// Hard-negative mining. Counts are for each template in a pass; more learn better, in more time and memory.
struct MiningParameters {
  double positives = 1500;        // With their jittered copies.
  double random_negatives = 600;  // For the first fit.
  double hard_negatives = 1500;   // In each round.
  double near_misses = 1200;      // For the box regression.
  double background_iou =
      0.3;  // Below this with every object, a window is a negative. Higher teaches tighter boxes.
  double distinct_iou = 0.6;    // Negatives that overlap more are one.
  double near_miss_iou = 0.45;  // The regression learns to mend boxes from this on.
  float easy_score = -1.1F;     // Negatives below it are mostly dropped, to save memory.
};
inline constexpr MiningParameters kMining;

// Higher costs and lower ridges follow the boxes more closely, and need more of them.
struct FitParameters {
  float svm_cost = 0.01F;              // Its C.
  float paper_svm_cost = 0.03F;        // The paper's method has no LDA to lean on.
  float paper_positive_weight = 4.0F;  // Beside a negative: recall for precision.
  float lda_ridge = 0.05F;             // For each negative.
  float regression_ridge = 70;         // Of the box regression.
  float min_selected = 0.2F;           // A feature's weight, in the paper's selection. Higher keeps fewer.
};
inline constexpr FitParameters kFit;

// From hits to detections.
struct ScanParameters {
  float min_score = -1.3F;  // Lower adds recall at the very end of the curve, and time.
  Index weak_hits = 150;    // Of those below kPromising. All others are used, however crowded the photo.
  double nms_iou = 0.4;     // Higher keeps objects that touch, and more doubles.
  double vote_iou = 0.5;    // Boxes that overlap a detection more are averaged into it,
  int vote_sharpness = 3;   // with this factor on their scores. Higher follows the best.
};
inline constexpr ScanParameters kScan;

// The second score of the best boxes.
struct RescoringParameters {
  Index max_examples = 700;        // The model keeps them all: accuracy for its size.
  float ridge = 0.3F;              // Of the kernel regression.
  double luck = 0.005;             // A gain in held-out AP that is not worth another share of the new score.
  float unscored = -1.2F;          // The new score of the boxes that were not worth one.
  float curvature_weight = 0.25F;  // Beside HOG.
  double context =
      0.35;             // Around a box that the network sees. More finds a larger object, at coarser patches.
  float prior = 0.2F;   // For patches in the first box. Higher keeps a neighbour out, and refines less.
  double trust = 0.65;  // In the refined box beside the first, since patches are coarse.
  double nms_iou = 0.45;  // After refining, which moves boxes together.
};
inline constexpr RescoringParameters kRescoring;

}  // namespace fewsight
