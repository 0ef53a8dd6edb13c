// Faces that look towards the camera, and their landmarks, by dlib (King, 2009; Kazemi and Sullivan, 2014).
#pragma once

#include <array>
#include <vector>

#include "fewsight/base/image.h"

namespace fewsight {

struct Point {
  float x = 0;
  float y = 0;
};

using Landmarks = std::array<Point, 68>;  // In pixels, in the order of iBUG 300-W.

// A picture need not be decoded larger than this on its shorter side.
inline constexpr int kFacesMinSide = 1200;

// In shares of the sides, from left to right, each with some of the head around it. A face must be about 45
// pixels wide, and a thirtieth of the picture's longer side. Safe on any thread.
std::vector<Box> FindFaces(const Image& image);

// Loads the model for PlaceLandmarks, or throws.
void PrepareLandmarks();

// On the face that fills most of a grey crop. Where none is found, a face is taken to be in its middle.
Landmarks PlaceLandmarks(const Image& grey);

}  // namespace fewsight
