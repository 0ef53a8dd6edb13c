// A video as a few rows: one for each shot, or for each sampled frame.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fewsight/features/feature_pipeline.h"

namespace fewsight {

// Sees frames in their order, a few each second.
class CutFinder {
 public:
  // Whether a new shot starts here: the picture changes by much, and by far more than it has lately.
  bool StartsShot(const Image& frame);

 private:
  Image previous_;
  float usual_change_ = 0;
};

// Visits the frames that stand for a video: one a second of each shot, or all at `frame_rate`. The first of
// each row comes with its second.
void ForEachFrame(const Path& path, int min_side, std::optional<double> frame_rate, const Progress& progress,
                  const std::function<void(Image frame, std::optional<float> start)>& visit);

// A row for each shot: the mean of its frames at one a second, and last the second at which it starts. With
// `frame_rate`, a row for each frame at that rate instead.
Matrix DescribeVideo(const Path& path, const FeaturePipeline& pipeline, std::optional<double> frame_rate,
                     const Progress& progress);

}  // namespace fewsight
