// Confidence and thresholds, from detections on photos that were held out. Any scanner uses it.
#pragma once

#include "fewsight/detect/dataset.h"
#include "fewsight/detect/nms.h"
#include "fewsight/math/logistic.h"

namespace fewsight {

// What was found in a photo by a scanner whose last fit did not see it.
struct HeldOut {
  Index photo = 0;
  std::vector<Detection> found;
};

struct Calibration {
  Logistic confidence;     // Of a score.
  float threshold = 0.5F;  // The confidence with the best F1.
};

// Of one class, whose detections also get their confidence.
Calibration FitCalibration(const DetectionDataset& dataset, int label, std::span<HeldOut> held_out);

// The precision-recall curve of one class at an IoU of a half, by the detections' scores or their confidence.
std::vector<PrecisionPoint> CurveOf(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                                    int label, float Detection::* by);

}  // namespace fewsight
