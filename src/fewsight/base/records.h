// The rows of the tables that every job writes.
#pragma once

#include <optional>
#include <string>

namespace fewsight {

// From this confidence on, reports and scores call an answer sure.
inline constexpr float kConfident = 0.9F;

// A row of results.csv.
struct Answer {
  std::string id;
  std::string label;                // Empty for "none of these".
  std::optional<float> confidence;  // Absent where nothing was answered yet.
  std::string guess;                // Repeats the model's answer; empty for a label that a person gave.
};

// A row of skipped.csv.
struct Skipped {
  std::string id;
  std::string reason;
};

}  // namespace fewsight
