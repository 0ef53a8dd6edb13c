// From photos with boxes to a committee of heads. Each is first fitted without one fold of the photos, so the
// same work gives the detector and its held-out detections.
#pragma once

#include "fewsight/detect/calibration.h"
#include "fewsight/detect/dense/scanner.h"

namespace fewsight {

struct DenseOptions {
  const NetworkSpec* network = nullptr;  // See Backbone::CanBe.
  bool float32 = false;
  std::optional<int> input_size;  // See ChooseResolution.
  TokenCache* cache = nullptr;    // May be null.
  std::uint64_t seed = 0;
};

struct TrainedDense {
  DenseScanner scanner;
  std::vector<HeldOut> held_out;  // Empty if there are too few photos to hold any out.
};

// Boxes whose area has a smaller root cannot be learnt.
inline constexpr double kSmallestDenseObject = 3;

TrainedDense TrainDense(const DetectionDataset& dataset, const DenseOptions& options, Progress& progress);

}  // namespace fewsight
