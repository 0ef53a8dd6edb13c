// Sliding a linear template over a pyramid, and reducing its hits to detections.
#pragma once

#include <span>
#include <vector>

#include "fewsight/detect/hog/pyramid.h"
#include "fewsight/detect/nms.h"

namespace fewsight {

struct Template {
  WindowShape shape;
  std::vector<float>
      weights;  // For each value of a window. Pairs of cells whose weight is 0 are never computed.
  float bias = 0;
  // Moves a window's box onto the object: a row for each of x, y, log width and log height, with a last
  // column of offsets. May be empty.
  Matrix regression;
};

inline constexpr float kPromising = -0.6F;  // A template's score from which a box is never passed over.

struct Hit {
  Window window;
  float score = 0;
};

// The sides, as roots of areas, of the objects to look for.
struct SizeRange {
  double min = 0;
  double max = 0;
};

// The scale at which a template's box has this side.
double ScaleFor(double side, WindowShape shape);

// The best `max_count` windows above `threshold`, best first.
std::vector<Hit> Scan(const Pyramid& pyramid, const Channels& channels, const Template& model,
                      SizeRange sizes, float threshold, Index max_count);

// Of one class's templates. With `vote`, a box is the mean of those that overlap it, weighted by their
// scores.
std::vector<Detection> FindObjects(const Pyramid& pyramid, const Channels& channels,
                                   std::span<const Template> templates, SizeRange sizes, const Box& frame,
                                   bool vote);

}  // namespace fewsight
