// Items that share one answer, such as the photos of a burst.
#pragma once

#include <span>
#include <vector>

#include "fewsight/dataset/id_memory.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

// From a table id,group: a number for each item that is the same within a group, or -1.
std::vector<Index> ReadGroups(const TableSource& source, const Collection& collection, IdMemory& memory,
                              Progress& progress);

// Gives the rows of each group their mean, or the sum of their counts.
void PoolGroups(MutableView features, std::span<const Index> item_of_row,
                std::span<const Index> group_of_item);

void PoolGroups(SparseMatrix& counts, std::span<const Index> item_of_row,
                std::span<const Index> group_of_item);

}  // namespace fewsight
