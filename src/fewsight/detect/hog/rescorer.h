// Rescoring the best proposals, by a kernel on richer features than a sliding window can afford.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/detect/hog/scan.h"
#include "fewsight/features/feature_pipeline.h"
#include "fewsight/math/kernel_ridge.h"

namespace fewsight {

// Gradients, colour, curvature and its self-similarity of the box, stretched to a square. Of length 1.
std::vector<float> DescribeBox(const Photo& photo, const Palette& palette, const Box& box);

// What a network sees in and around a box.
struct RoiTokens {
  Box seen;
  std::vector<float> pooled;
  Matrix patches;  // Unit rows, of a square, row by row.

  Box PatchBox(Index patch) const;
};

// `network` is prepared for tokens.
RoiTokens ExtractRoi(const FeaturePipeline& network, const Photo& photo, const Box& box);

// The rectangle that holds most of the object and least else, by `inside`: weights on a patch, then an
// offset.
Box RefineBox(const RoiTokens& roi, std::span<const float> inside, const Box& start);

// The pooled vector and the mean patches inside and outside the box. Of length 1.
std::vector<float> DescribeBox(const RoiTokens& roi, const Box& box);

struct Rescorer {
  std::vector<float> centre;  // Descriptions less this are scaled to length 1.
  KernelRidge readout;
  float share = 0;            // Of the new score, beside the template's.
  std::vector<float> inside;  // With a network: see RefineBox. Empty if boxes are better as they are.

  std::vector<float> Score(Matrix descriptions) const;
};

// The boxes of one class that get rescoring: the first few, best first.
Index CountToRescore(std::span<const Detection> found, bool network);

}  // namespace fewsight
