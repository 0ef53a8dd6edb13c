// What a detector learns from.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fewsight/detect/average_precision.h"
#include "fewsight/detect/photo.h"

namespace fewsight {

struct BoxedPhoto {
  ImageShape shape;
  std::vector<TrueBox> boxes;  // All the objects in it.
};

struct Lesson {
  std::vector<std::string> classes;
  std::vector<BoxedPhoto> photos;
  // Called many times for each photo, on any thread, so that none is kept. It may shrink it to `least_side`.
  std::function<Photo(Index photo, int least_side)> load;
};

// Photos are held out in turn.
inline constexpr int kDetectorFolds = 3;
inline int FoldOf(Index photo) { return static_cast<int>(photo % kDetectorFolds); }

}  // namespace fewsight
