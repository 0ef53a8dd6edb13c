// From photos with boxes to HOG templates, by hard-negative mining.
#pragma once

#include "fewsight/detect/calibration.h"
#include "fewsight/detect/hog/scanner.h"

namespace fewsight {

// The parts of the published detector, for its ablation.
enum class PaperPart { kCurvature, kSelfSimilarity, kSelection };
inline constexpr std::string_view kPaperPartNames[] = {"curvature", "self-similarity", "selection"};

struct HogOptions {
  Method method = Method::kDefault;
  std::vector<PaperPart> without;
  std::uint64_t seed = 0;
};

struct TrainedHog {
  HogScanner scanner;
  std::vector<HeldOut> held_out;
  bool unseen = true;  // Not if there are too few photos to hold any out.
};

// Boxes whose area has a smaller root cannot be learnt.
inline constexpr double kSmallestObject = 10;

TrainedHog TrainHog(const DetectionDataset& dataset, const HogOptions& options, Progress& progress);

}  // namespace fewsight
