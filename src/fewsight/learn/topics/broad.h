// Broad topics among many short documents. The more there are, the more of a document's best links come from
// a rare word that it shares by chance, until its topic leaks like noise. In a sample it still stands out.
#pragma once

#include "fewsight/learn/topics/grouping.h"

namespace fewsight {

// Adds the groups that samples of the items show, made of items that are in none of `groups`. All
// channels are of words.
void AddBroadGroups(std::span<const WeightedChannel> channels, std::uint64_t seed, std::vector<Group>& groups,
                    Progress& progress);

}  // namespace fewsight
