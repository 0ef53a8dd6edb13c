// Pixels to numbers.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fewsight/base/image.h"

namespace fewsight {

// Where in the image a feature looks, in shares of its width and height.
struct Place {
  float x = 0;
  float y = 0;
  float size = 0;             // Of the cell around it.
  std::optional<float> edge;  // The direction of the edge that it answers to, in radians from the x axis.
};

// All of it is safe on any thread.
class Extractor {
 public:
  virtual ~Extractor() = default;

  // Images are resampled to this.
  virtual ImageShape input() const = 0;
  virtual Index size() const = 0;
  virtual void Describe(const Image& image, std::span<float> out) const = 0;

  // One for each feature, or none if they have no places.
  virtual std::vector<Place> Places() const = 0;
};

}  // namespace fewsight
