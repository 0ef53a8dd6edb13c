// What a report is about.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "fewsight/base/image.h"

namespace fewsight {

struct Subject {
  std::string title;
  std::string subtitle;
  std::span<const std::string> ids;  // One for each row.
  Index skipped = 0;
  // A row's picture, of any size whose shorter side is at least `side` where the original's is. Empty for a
  // matrix.
  std::function<Image(Index row, int side)> picture;
};

}  // namespace fewsight
