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
  float threshold = 0.5F;  // The confidence from which a detection is listed.
};

// Of one class, whose detections also get their confidence. Its threshold has the best F1.
Calibration FitCalibration(const DetectionDataset& dataset, int label, std::span<HeldOut> held_out);

// Of all classes, for a scanner whose scores mean the same in each: a class with few examples leans on the
// others. The thresholds are for counting. Without held-out photos, a score of 0 is taken for an even chance.
std::vector<Calibration> FitCalibrationsTogether(const DetectionDataset& dataset,
                                                 std::span<HeldOut> held_out);

// At the classes' thresholds: the errors in the count of each class on each photo, as a share of all objects.
double CountingError(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                     std::span<const Calibration> classes);

// The precision-recall curve of one class at an IoU of a half, by the detections' scores or their confidence.
std::vector<PrecisionPoint> CurveOf(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                                    int label, float Detection::* by);

}  // namespace fewsight
