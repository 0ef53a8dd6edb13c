// From the links between items to groups of them.
#pragma once

#include <vector>

#include "fewsight/learn/topics/similarity_graph.h"

namespace fewsight {

struct Group {
  std::vector<Index> members;
  float leak = 0;            // The share of its strong links that lead outside.
  bool significant = false;  // Whether noise would not have made it.
};

// For each item, its group or -1.
std::vector<int> LabelsOf(std::span<const Group> groups, Index items);

// Groups of at least three, as many as there are. Items that hardly belong are in none.
std::vector<Group> FindGroups(const SimilarityGraph& similarity, Random& random, const Progress& progress);

// `count` groups, or fewer if there are not as many different items.
std::vector<Group> DivideIntoGroups(const SimilarityGraph& similarity, Index count, Random& random,
                                    const Progress& progress);

}  // namespace fewsight
