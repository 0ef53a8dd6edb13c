// What is learnt from detections on photos that were held out: the second look, confidence and the threshold.
#pragma once

#include <span>
#include <vector>

#include "fewsight/detect/hog/train.h"

namespace fewsight {

// By fold, then by class: templates that were fitted without the fold's photos.
using FoldTemplates = std::vector<std::vector<std::vector<Template>>>;

// Where a fold has no template of a class, as with one photo, the detector's own stand in, and nothing is
// returned.
std::vector<HeldOut> Calibrate(const DetectionDataset& dataset, std::span<const Index> photos,
                               const FoldTemplates& folds, Detector& detector, Progress& progress);

// Of one class at an overlap of a half, by the detections' scores or their confidence.
std::vector<PrecisionPoint> CurveOf(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                                    int label, float Detection::* by);

}  // namespace fewsight
