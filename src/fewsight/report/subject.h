// What a report is about.
#pragma once

#include <functional>
#include <string>

#include "fewsight/base/image.h"

namespace fewsight {

struct Subject {
  std::string title;
  std::string subtitle;
  Index rows = 0;
  Index skipped = 0;
  std::function<std::string(Index row)> name;
  // A row's picture, whose longer side is at most `side`. Empty for a matrix.
  std::function<Image(Index row, int side)> picture;
};

}  // namespace fewsight
