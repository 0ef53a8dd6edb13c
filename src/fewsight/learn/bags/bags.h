// Rows that come in bags, with tags that say what is somewhere in each bag.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "fewsight/learn/examples.h"

namespace fewsight {

inline constexpr int kNoTag = -1;

struct Bag {
  std::vector<Index> rows;
  std::vector<int> tags;  // Different from each other. Tags count from 0.
};

struct Bags {
  std::vector<Bag> bags;  // A row is in at most one.
  int tag_count = 0;
  bool exclusive = false;      // Whether a tag is on at most one row of a bag, as a name is on one face.
  std::map<Index, int> given;  // Rows whose tag a person gave: one of their bag's, or kNoTag.
};

// The same bags, with their rows numbered 0, 1, ... in their order, and what each of those rows was.
struct CompactBags {
  Bags bags;
  std::vector<Index> rows;
};
CompactBags Compact(const Bags& bags);

// From answers about compact rows to answers about all `count`.
Predictions Expand(const Predictions& answers, std::span<const Index> rows, Index count);

}  // namespace fewsight
