// A decoded picture.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

// From the top left corner of the upright image.
struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  bool operator==(const Box&) const = default;
  double area() const { return width * height; }
  Box Scaled(double x_scale, double y_scale) const {
    return {x * x_scale, y * y_scale, width * x_scale, height * y_scale};
  }

  // Its area is 0 if they do not meet.
  Box Intersection(const Box& other) const {
    const double left = std::max(x, other.x);
    const double top = std::max(y, other.y);
    return {left, top, std::max(0.0, std::min(x + width, other.x + other.width) - left),
            std::max(0.0, std::min(y + height, other.y + other.height) - top)};
  }

  // Intersection over union.
  double IoU(const Box& other) const {
    return Intersection(other).area() / (area() + other.area() - Intersection(other).area());
  }
};

struct ImageShape {
  int width = 0;
  int height = 0;
  int channels = 1;  // 1 for grey, 3 for sRGB.

  Index area() const { return Index{width} * height; }
  bool operator==(const ImageShape&) const = default;
};

// Upright and opaque. Black is 0 and white is 1.
struct Image {
  ImageShape shape;
  std::vector<float> pixels;  // channels x height x width.

  Image() = default;
  explicit Image(ImageShape of) : shape(of), pixels(of.area() * of.channels) {}

  std::span<float> plane(int channel) {
    return std::span(pixels).subspan(channel * shape.area(), shape.area());
  }
  std::span<const float> plane(int channel) const {
    return std::span(pixels).subspan(channel * shape.area(), shape.area());
  }
};

// The stored values that stand for black and for white in files of more than 8 bits a sample. A run has one
// range for all its images, because brightness is signal.
struct DeepRange {
  double black = 0;
  double white = 65535;

  bool operator==(const DeepRange&) const = default;
};

}  // namespace fewsight
