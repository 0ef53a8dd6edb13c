#include "fewsight/jobs/groups.h"

#include <map>

#include "fewsight/base/error.h"
#include "fewsight/io/id_index.h"
#include "fewsight/io/table.h"
#include "fewsight/io/text.h"
#include "fewsight/math/rows.h"

namespace fewsight {

std::vector<Index> ReadGroups(const Path& path, const Collection& collection) {
  static constexpr std::string_view kGroupColumn[] = {"group",    "groupid",    "burst",
                                                      "sequence", "sequenceid", "seqid"};
  const Table table = ReadTable(InputFile(path), {kIdColumn, kGroupColumn});
  const IdIndex index(collection.ids, collection.path, collection.numbered);
  const Index id = index.FindColumn(table);
  const Index group = *table.Find(kGroupColumn);
  std::map<std::string_view, Index> numbers;
  std::vector<Index> group_of_item(collection.size(), -1);
  for (const Record& row : table.rows) {
    if (row[group].empty() || std::ranges::count(collection.skipped, row[id], &Skipped::id) > 0) continue;
    const Index number = numbers.try_emplace(row[group], std::ssize(numbers)).first->second;
    Index& known = group_of_item[index.Find(row[id], table.Place(row))];
    if (known >= 0 && known != number)
      throw InputError("{}: {} is in another group already. Keep one of them.", table.Place(row),
                       Quote(row[id]));
    known = number;
  }
  if (numbers.empty())
    throw InputError("{}: names no groups. Fill in its group column, or leave out --groups.", table.name);
  return group_of_item;
}

void PoolGroups(MutableView features, std::span<const Index> item_of_row,
                std::span<const Index> group_of_item) {
  if (group_of_item.empty()) return;
  std::vector<std::vector<Index>> members(std::ranges::max(group_of_item) + 1);
  for (Index row = 0; row < features.rows(); ++row) {
    const Index item = item_of_row[row];
    if (item < std::ssize(group_of_item) && group_of_item[item] >= 0)
      members[group_of_item[item]].push_back(row);
  }
  ParallelEach(std::ssize(members), [&](Index group) {
    if (members[group].size() < 2) return;
    const std::vector<float> mean = MeasureColumns(Gather(features, members[group])).mean;
    for (const Index row : members[group]) std::ranges::copy(mean, features.row(row).begin());
  });
}

}  // namespace fewsight
