// fewsight detect
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/detect/hog/train.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct DetectOptions {
  Source input;                    // Of a video, one frame a second by default.
  std::vector<TableSource> boxes;  // Of each photo, the last that names it counts.
  FeatureOptions features;         // "dinov2-small", which is the default, or "hog".
  Method method = Method::kDefault;
  std::vector<PaperPart> without;
  std::optional<float> min_confidence;  // By default each class's own threshold.
  std::uint64_t seed = 0;
};

void VisitOptions(DetectOptions& options, OptionVisitor& visitor);

Run Detect(const DetectOptions& given, Progress& progress);

// For apply. The second fills in the results, the report and the counts.
struct TrainingFindings;
Items OpenPhotos(const Source& source, Progress& progress);
void ScanPhotos(const Model& model, Items& items, std::optional<float> min_confidence,
                const TrainingFindings* training, Run& run, Progress& progress);

}  // namespace fewsight
