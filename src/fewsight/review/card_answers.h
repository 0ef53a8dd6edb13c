// What a person said, card by card. It is on the disk whenever a call returns.
#pragma once

#include "fewsight/pipeline/given_boxes.h"
#include "fewsight/review/review_items.h"

namespace fewsight {

// A card's rows, or nothing to take its answer back.
using CardChanges = std::map<Index, std::optional<std::vector<Answer>>>;

class CardAnswers {
 public:
  // The caller has the folder's lock.
  CardAnswers(Said said, const ReviewItems& reviewed, Progress& progress);

  const CardRows& cards() const { return cards_; }
  bool IsEdited(Index card) const { return edited_.contains(card); }  // Whether the store has rows about it.

  // Takes in what was written into labels.csv and results.csv since. Returns whether they had changed.
  bool Refresh();

  void Change(const CardChanges& changes);  // If it throws, nothing has changed.

 private:
  std::optional<Index> CardOf(const Statement& row) const;
  void Arrange();

  Said said_;
  const ReviewItems& reviewed_;
  Progress& progress_;
  CardRows cards_;
  std::set<Index> edited_;
};

// audit.csv: what was guessed of random cards when they were answered.
class AuditTable {
 public:
  AuditTable(Path path, const ReviewItems& reviewed);

  const std::map<Index, Statement>& cards() const { return cards_; }
  void Change(const CardChanges& changes);

 private:
  Path path_;
  const ReviewItems& reviewed_;
  std::map<Index, Statement> cards_;
  std::vector<Statement> waiting_;
};

}  // namespace fewsight
