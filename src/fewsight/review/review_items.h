// What there is to review: a card for each item, crop or shot, or for each photo of a detector.
#pragma once

#include "fewsight/learn/propagation/pool.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

// Cards are the listed rows of its items. Once loaded it never changes, so any thread may read it.
class ReviewItems {
 public:
  void SetItems(Items loaded);

  Index size() const { return items.listed; }
  std::optional<Index> Find(const std::string& id, const Where& where) const;
  std::optional<Index> FindItem(const std::string& id) const;

  // Empty for a matrix. `around` widens a crop to its whole photo.
  std::string Jpeg(Index card, int side, bool around) const;

  bool of_boxes = false;  // Whether a card is a photo, which has any number of boxes.
  Items items;
  std::optional<Pool> pool;  // Where classes are learnt.
  std::vector<Index> order;  // By similarity.
  std::vector<Answer> results;
  std::map<Index, std::vector<Answer>> given;           // What a person said before, outside labels.csv.
  std::vector<std::pair<Index, std::string>> examples;  // Rows that are no cards, with their classes.
  std::vector<Index> asked;                             // The cards that suggest chose.
  std::vector<std::string> topics;                      // Of each card; empty if there are none.

 private:
  std::optional<IdIndex> index_;
};

}  // namespace fewsight
