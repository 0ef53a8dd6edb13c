// A grey picture at rising blurs, and its blobs (Lowe, 2004).
#pragma once

#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// In pixels of the picture, whose first has its centre at 0.
struct Keypoint {
  float x = 0;
  float y = 0;
  float sigma = 0;
  float strength = 0;
};

class ScaleSpace {
 public:
  static constexpr int kSteps = 3;  // In an octave.
  static constexpr int kLevels = kSteps + 3;
  static constexpr float kFirstSigma = 1.6F;

  // `blur` is the sigma that the picture has already. Its sides are at least 2.
  ScaleSpace(const Image& grey, float blur);

  // The strongest extrema of the differences between levels that are not on an edge, strongest first.
  std::vector<Keypoint> FindBlobs(Index max_count) const;

  struct Level {
    Index offset = 0;  // Into pixels().
    Index width = 0;
    Index height = 0;
    float scale = 1;  // Its pixels for one of the picture.
  };
  const Level& Nearest(float sigma) const;
  const float* pixels() const { return pixels_.data(); }

 private:
  MatrixView View(const Level& level) const { return {pixels() + level.offset, level.height, level.width}; }

  std::vector<Level> levels_;
  Matrix pixels_;
};

}  // namespace fewsight
