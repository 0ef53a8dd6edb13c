// The report of detect, and of applying a detector.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "fewsight/pipeline/items.h"

namespace fewsight {

// A photo or a frame, in the order of the items. The subject has a row for each.
struct Scanned {
  Index item = 0;
  std::optional<double> seconds;
  ImageShape shape;
  Findings found;
};

struct TrainingFindings {
  const DetectionDataset& dataset;
  std::span<const Index> items;  // For each of its photos.
  std::span<const HeldOut> held_out;
};

std::string RenderDetectionReport(const Subject& subject, const Items& items, const Model& model,
                                  std::span<const Scanned> scanned, const TrainingFindings* training,
                                  Progress& progress);

}  // namespace fewsight
