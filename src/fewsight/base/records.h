// The rows of the tables that every job writes.
#pragma once

#include <optional>
#include <string>

#include "fewsight/base/image.h"

namespace fewsight {

// From this confidence on, reports and scores call an answer sure.
inline constexpr float kConfident = 0.9F;

// The part of an item that a row is about; neither for the whole item.
struct Where {
  std::optional<Box> box;         // In pixels.
  std::optional<double> seconds;  // At which a shot starts.

  bool operator==(const Where&) const = default;
};

// A row of results.csv.
struct Answer {
  std::string id;
  std::string label;                // Empty for "none of these".
  std::optional<float> confidence;  // Absent where nothing was answered yet.
  std::string guess;                // Repeats the model's answer; empty for a label that a person gave.
  Where where;
};

// A row of skipped.csv.
struct Skipped {
  std::string id;
  std::string reason;
};

}  // namespace fewsight
