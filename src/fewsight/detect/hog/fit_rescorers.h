// Learning each class's rescorer from proposals on photos that were held out.
#pragma once

#include "fewsight/detect/calibration.h"
#include "fewsight/detect/hog/scanner.h"

namespace fewsight {

// By fold, then by class: templates that were fitted without the fold's photos.
using FoldTemplates = std::vector<std::vector<std::vector<Template>>>;

// Returns the rescored detections. Where a fold has no template of a class, as with one photo, the scanner's
// own stand in.
std::vector<HeldOut> FitRescorers(const DetectionDataset& dataset, std::span<const Index> photos,
                                  const FoldTemplates& folds, HogScanner& scanner, Progress& progress);

}  // namespace fewsight
