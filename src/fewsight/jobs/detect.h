// fewsight detect
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/detect/hog/train.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct DetectOptions {
  Source input;             // Of a video, one frame a second by default.
  std::vector<Path> boxes;  // Of each photo, the last that names it counts.
  FeatureOptions features;  // Nothing, or the network that rescores.
  Method method = Method::kDefault;
  PaperParts parts;
  std::optional<float> min_confidence;  // By default each class's own threshold.
  std::uint64_t seed = 0;
};

Run Detect(const DetectOptions& options, Progress& progress);

Run ApplyDetector(const Detector& detector, const Source& source, std::optional<float> min_confidence,
                  Progress& progress);

}  // namespace fewsight
