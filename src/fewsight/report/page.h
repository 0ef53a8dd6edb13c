// What all reports share: one self-contained page, whose size has a bound.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "fewsight/base/progress.h"
#include "fewsight/report/subject.h"

namespace fewsight {

// At most this many items get a picture. With tiles of this side, even of noise, that is under 7 MB.
inline constexpr Index kMaxPictures = 600;
inline constexpr int kTile = 96;

class Page {
 public:
  // Tiles may be larger where fewer are shown. The side is a multiple of 16.
  explicit Page(const Subject& subject, int largest_tile = kTile);

  // For page/report.js. A figure is a large value with a few words below it.
  nlohmann::json data;
  void AddFigure(nlohmann::json value, std::string meaning);

  // An item as the script knows it. The second form also gives it a picture, while there is room.
  nlohmann::json Item(Index row) const;
  nlohmann::json PicturedItem(Index row);

  std::string Render(Progress& progress);

 private:
  nlohmann::json DrawSheet(Progress& progress) const;

  const Subject& subject_;
  int largest_tile_;
  std::map<Index, Index> tile_of_row_;
};

// The user's text, cut in the middle if it is very long.
std::string Shorten(const std::string& text);

// At most `count` of the values, evenly spread from the first to the last.
std::vector<Index> Spread(std::span<const Index> values, Index count);

// Few digits keep the page small.
double Rounded(double value);

}  // namespace fewsight
