// A person's answers, as a table that is on the disk whenever a call returns.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "fewsight/review/review_items.h"

namespace fewsight {

class AnnotationStore {
 public:
  // A card's rows, or nothing to take its answer back.
  using Changes = std::map<Index, std::optional<std::vector<Answer>>>;

  // With `all_rows`, those that only repeat their guess count too.
  AnnotationStore(Path path, const ReviewItems& reviewed, bool all_rows, Progress& progress);

  const std::map<Index, std::vector<Answer>>& cards() const { return cards_; }

  // If it throws, nothing has changed. A file that something else wrote is first kept under another name.
  void Change(const Changes& changes);

 private:
  std::string Format(const std::map<Index, std::vector<Answer>>& cards) const;

  Path path_;
  Progress& progress_;
  std::map<Index, std::vector<Answer>> cards_;
  std::vector<Answer> strays_;  // About no card now, as when a photo is missing. They are kept.
  std::string written_;
};

}  // namespace fewsight
