// What differs between reviewing classes, tags, boxes and the results of a finished model.
#pragma once

#include "fewsight/review/options.h"
#include "fewsight/review/review_items.h"

namespace fewsight {

class ReviewTask {
 public:
  // When the job is run again: once the answers pause, when the person asks, or never.
  enum class Relearning { kAfterAnswers, kOnRequest, kNever };

  virtual ~ReviewTask() = default;

  virtual const char* name() const = 0;  // As the page knows it.
  virtual Relearning relearning() const = 0;

  // From a request: the rows of labels.csv about one card.
  virtual std::vector<Answer> ReadRows(Index card, const nlohmann::json& rows) const;

  // Runs the job with all that was said, on the features that it has already.
  virtual Run Relearn(Progress& progress) = 0;

  ReviewItems cards;
  Said said;  // When it was opened.
};

// Loads the cards. It starts a run in `out` if there is none. `progress` must outlive the task.
std::unique_ptr<ReviewTask> OpenTask(const ReviewOptions& options, const Path& out, const FolderLock& lock,
                                     Progress& progress);

}  // namespace fewsight
