// What there is to review: a card for each item, crop or shot, or for each photo of a detector.
#pragma once

#include "fewsight/learn/propagation/pool.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

using CardRows = std::map<Index, std::vector<Answer>>;

// Cards are the listed rows of its items. Once loaded it never changes, so any thread may read it.
class ReviewItems {
 public:
  Index size() const { return items.listed; }
  std::optional<Index> Find(const std::string& id, const Where& where) const;
  std::optional<Index> Find(Index item, const Where& where) const;

  // Empty for a matrix. `around` widens a crop to its whole photo.
  std::string Jpeg(Index card, int side, bool around) const;

  bool of_boxes = false;  // Whether a card is a photo, which has any number of boxes.
  Items items;
  std::optional<Pool> pool;  // Where classes are learnt.
  std::vector<Index> order;  // By similarity.
  std::vector<Answer> results;

  std::vector<std::pair<Index, std::string>>
      examples;                     // Rows that are no cards, or were chosen for a photo's label.
  std::vector<Index> asked;         // The cards that suggest chose.
  std::vector<std::string> topics;  // Of each card; empty if there are none.
};

}  // namespace fewsight
