// The small model that finds objects in a photo: a scanner that scores boxes, and their calibration.
#pragma once

#include <variant>

#include "fewsight/detect/dense/train.h"
#include "fewsight/detect/hog/train.h"

namespace fewsight {

struct Detector {
  std::variant<HogScanner, DenseScanner> scanner;
  std::vector<Calibration> classes;

  static Index features() { return 0; }  // It takes no rows.
  int MinSide(ImageShape photo) const;   // To which a photo may be shrunk while it is decoded.
  void Prepare(Progress& progress) const;

  // Class by class, most confident first. Safe on any thread, once prepared. `cache` may be null.
  std::vector<Detection> Detect(const Photo& photo, TokenCache* cache, const Progress& progress) const;
};

struct TrainedDetector {
  Detector detector;
  std::vector<HeldOut> held_out;  // Of some photos; empty if there are too few.
  std::vector<int> unlearnt;      // Classes that it will never find.
};

using ScannerOptions = std::variant<HogOptions, DenseOptions>;

// At least one box must count.
TrainedDetector TrainDetector(const DetectionDataset& dataset, const ScannerOptions& options,
                              Progress& progress);

}  // namespace fewsight
