// fewsight score
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/formats/table_source.h"
#include "fewsight/jobs/score_boxes.h"
#include "fewsight/math/metrics.h"

namespace fewsight {

struct ClassScore {
  std::string name;
  Tally recall;     // Of the items that truly are this class.
  Tally precision;  // Of the items that were answered so.
};

// Of the model's answers alone: labels that a person gave or corrected never count as right answers.
struct Scores {
  Tally all;
  Tally confident;                  // Answers with confidence 0.9 or more.
  Index given = 0;                  // Left out, because a person gave their label.
  Index missing = 0;                // In the truth, but not in the results.
  Index unknown = 0;                // In the results, but not in the truth.
  Index unanswered = 0;             // Counted as wrong.
  std::vector<ClassScore> classes;  // Those of the truth.

  // In the place of accuracy, for topics: by each item's first, where an item without a topic or without a
  // true label is a group of its own. `all` then only counts the items.
  std::optional<Agreement> grouping;
  std::optional<RankingScores> ranking;   // In the place of all else, for ranked tags.
  std::vector<ClassPrecision> detection;  // Likewise, for detections.

  double MeanRecall() const;
};

// `results` is a table, or the output folder that holds it.
Scores Score(const Path& results, const TableSource& truth, Progress& progress);

}  // namespace fewsight
