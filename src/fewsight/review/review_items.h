// What there is to review: a card for each item, crop or shot, or for each photo of a detector.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/learn/propagation/pool.h"
#include "fewsight/review/options.h"

namespace fewsight {

// Results that no job can learn from, as those of apply, are only corrected.
enum class Task { kClassify, kTag, kDetect, kCorrect };

inline constexpr const char* kTopicsFolder = "topics";  // Where they are kept once classes take their place.

// Cards are the listed rows of its items. It never changes, so any thread may read it.
class ReviewItems {
 public:
  // Starts a run in `out` if there is none.
  ReviewItems(const ReviewOptions& options, const Path& out, Progress& progress);

  Index size() const { return items.listed; }
  std::optional<Index> Find(const std::string& id, const Where& where) const;

  // Empty for a matrix. `around` widens a crop to its whole photo.
  std::string Jpeg(Index card, int side, bool around) const;

  Task task = Task::kClassify;
  RunRecord retrain_options;  // The job that learns from labels.csv.
  Items items;
  std::optional<Pool> pool;  // For kClassify.
  std::vector<Index> order;  // By likeness.

  std::vector<Answer> results;
  std::map<Index, std::vector<Answer>> given;           // What a person said before, outside labels.csv.
  std::vector<std::pair<Index, std::string>> examples;  // Rows that are no cards, with their classes.
  std::vector<Index> asked;                             // The cards that suggest chose.
  std::vector<std::string> topics;                      // Of each card; empty if there are none.

 private:
  void Describe(const RunRecord& record, ReviewOptions options, const Path& out, Progress& progress);
  void TakeResultsAsCards(const Source& source, const Path& out, Progress& progress);
  void ReadTopics(const Path& table);
  void PlanRetraining(const RunRecord& record, const Path& out);

  std::optional<IdIndex> index_;
};

}  // namespace fewsight
