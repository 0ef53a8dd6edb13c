// From photos with boxes to a detector.
#pragma once

#include <cstdint>
#include <vector>

#include "fewsight/detect/dataset.h"
#include "fewsight/detect/detector.h"

namespace fewsight {

// The parts of the published detector, for its ablation.
struct PaperParts {
  bool curvature = true;
  bool self_similarity = true;
  bool selection = true;
};

struct DetectorOptions {
  std::optional<PaperParts> paper;
  FeaturePipeline pipeline;  // With dinov2 as its one extractor, that rescores and refines the boxes.
  std::uint64_t seed = 0;
};

// What was found in a photo by a detector whose last fit did not see it.
struct HeldOut {
  Index photo = 0;
  std::vector<Detection> found;
};

struct TrainedDetector {
  Detector detector;
  std::vector<HeldOut> held_out;  // Of some photos; empty if there are too few.
};

// Boxes whose area has a smaller root cannot be learnt.
inline constexpr double kSmallestObject = 10;

// At least one box must count.
TrainedDetector TrainDetector(const DetectionDataset& dataset, const DetectorOptions& options,
                              Progress& progress);

}  // namespace fewsight
