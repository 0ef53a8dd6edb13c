// What the page can ask and do. Safe on any thread.
#pragma once

#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "fewsight/review/card_answers.h"
#include "fewsight/review/guesses.h"
#include "fewsight/review/relearner.h"
#include "fewsight/review/task.h"

namespace fewsight {

class Session {
 public:
  // Throws if another has the folder.
  Session(const ReviewOptions& options, const Path& out, Progress& progress);

  const ReviewItems& reviewed() const { return reviewed_; }

  // Four bytes of length, that much JSON, and then six floats a card: the card that has its place by
  // likeness, its class, confidence, whether a person answered, novelty and topic. Empty if `known` is still
  // its version.
  std::string State(const std::string& known);

  nlohmann::json Details(const nlohmann::json& cards);
  nlohmann::json Suggestions();

  // {"audit": bool, "changes": [{"cards": [...], "rows": null or [{"label", "guess", "confidence", "box"}]}]}
  void Change(const nlohmann::json& request);

  void LearnAgain();
  void Finish();  // Brings results.csv up to date.

 private:
  // A detector's photos have their classes as bits in the place of novelty. One that a person left with open
  // guesses is answered only a little.
  void MarkBoxes(Matrix& cards);
  Index CardOf(const nlohmann::json& number) const;

  CardChanges Audits(const CardChanges& changes, const nlohmann::json& request) const;
  void Refresh();
  void Learn();
  void Relearn(Progress& progress);

  Path out_;

  Progress& progress_;
  int threads_;
  FolderLock lock_;
  std::unique_ptr<ReviewTask> task_;
  const ReviewItems& reviewed_;

  std::mutex mutex_;  // Of what follows.
  CardAnswers store_;
  AuditTable audit_;
  Guesses guesses_;
  Index revision_ = 0;
  Relearner relearner_;  // Last, so that it stops first.
};

}  // namespace fewsight
