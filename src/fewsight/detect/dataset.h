// What a detector learns from: images with their ground-truth boxes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fewsight/detect/average_precision.h"
#include "fewsight/detect/photo.h"

namespace fewsight {

struct AnnotatedImage {
  ImageShape shape;
  std::vector<GroundTruthBox> boxes;  // All the objects in it.

  Index Count(int label) const {
    return std::ranges::count_if(
        boxes, [&](const GroundTruthBox& object) { return object.label == label && object.counts(); });
  }
};

struct DetectionDataset {
  std::vector<std::string> classes;
  std::vector<AnnotatedImage> photos;
  // Called many times for each photo, on any thread, so that none is kept. It may shrink it to `min_side`.
  std::function<Photo(Index photo, int min_side)> load;
};

// For HOG, photos are held out in turn.
inline constexpr int kDetectorFolds = 3;
inline int FoldOf(Index photo) { return static_cast<int>(photo % kDetectorFolds); }

}  // namespace fewsight
