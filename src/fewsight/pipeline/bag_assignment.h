// From photos or a table of bags, their tags and a person's corrections, to bags of rows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/dataset/tags.h"
#include "fewsight/learn/bags/bags.h"
#include "fewsight/pipeline/items.h"

namespace fewsight {

// Each photo is a bag, and so is each row of a matrix unless a table says otherwise.
struct BagAssignment {
  std::vector<std::string> names;
  std::vector<Index> bag_of_item;
  Path source;

  std::vector<Bag> RowsOf(const Items& items) const;  // A bag for each name, without tags.
};

// `table` is id,bag, or empty. The crops that `features` wrote belong to their photos.
BagAssignment ReadBagAssignment(const TableSource& table, const Items& items, Progress& progress);

inline constexpr const char* kEmbeddedTags = "embedded";  // In the place of a table: the photos' own.

using TagsByBag = std::map<Index, std::vector<std::string>>;

// The tags of a bag that is not there are left out with a note. It is an error if that leaves none.
TagsByBag AttachTags(const TableSource& tags, const TableSource& names, const BagAssignment& assignment,
                     const Items& items, Progress& progress);

struct Training {
  std::vector<std::string> tags;  // In natural order.
  Bags bags;
  std::vector<Index> origins;  // For each of those bags, which of the bagging's it is.
  std::vector<Bag> untagged;   // Rows of which nothing was said.
};

// `labels` are corrections: each gives a row a tag, or takes the guessed one away.
Training PrepareTraining(const Items& items, const BagAssignment& assignment, TagsByBag tags,
                         std::span<const Statement> labels, bool exclusive, Progress& progress);

}  // namespace fewsight
