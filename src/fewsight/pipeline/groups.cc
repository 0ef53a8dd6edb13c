#include "fewsight/pipeline/groups.h"

#include <map>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/table.h"
#include "fewsight/math/communities.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

std::vector<int> GroupsOfRows(std::span<const Index> item_of_row, std::span<const Index> group_of_item) {
  std::vector<int> groups;
  for (const Index item : item_of_row)
    groups.push_back(item < std::ssize(group_of_item) ? static_cast<int>(group_of_item[item]) : -1);
  return groups;
}

}  // namespace

std::vector<Index> ReadGroups(const TableSource& source, const Collection& collection, IdMemory& memory,
                              Progress& progress) {
  static constexpr std::string_view kGroupColumn[] = {"group",    "groupid",    "burst",
                                                      "sequence", "sequenceid", "seqid"};
  const Table table = ReadTable(source.Open(), {kIdColumn, kGroupColumn});
  const Index id = memory.index().FindColumn(table);
  const Index group = *table.Find(kGroupColumn);
  const std::map<std::string_view, std::string_view> skipped = collection.SkippedById();
  std::map<std::string_view, Index> numbers;
  std::vector<Index> group_of_item(collection.size(), -1);
  std::vector<Statement> rows;
  for (const Record& row : table.rows) {
    if (!row[group].empty() && !skipped.contains(row[id]))
      rows.push_back(Typed(row[id], row[group], table.Place(row)));
  }
  memory.LocateKnown(source, rows, progress);
  for (const Statement& row : rows) {
    const Index number = numbers.try_emplace(row.label, std::ssize(numbers)).first->second;
    if (row.item < 0) continue;
    Index& known = group_of_item[row.item];
    if (known >= 0 && known != number)
      throw InputError("{}: {} is in another group already. Keep one of them.", row.place, Quote(row.id));
    known = number;
  }
  if (numbers.empty())
    throw InputError("{}: names no groups. Fill in its group column, or leave out --groups.", table.name);
  return group_of_item;
}

void PoolGroups(MutableView features, std::span<const Index> item_of_row,
                std::span<const Index> group_of_item) {
  if (group_of_item.empty() || features.empty()) return;
  const std::vector<std::vector<Index>> members = ListMembers(GroupsOfRows(item_of_row, group_of_item));
  ParallelEach(std::ssize(members), [&](Index group) {
    if (members[group].size() < 2) return;
    const std::vector<float> mean = MeasureColumns(Gather(features, members[group])).mean;
    for (const Index row : members[group]) std::ranges::copy(mean, features.row(row).begin());
  });
}

void PoolGroups(SparseMatrix& counts, std::span<const Index> item_of_row,
                std::span<const Index> group_of_item) {
  if (group_of_item.empty()) return;
  const std::vector<int> groups = GroupsOfRows(item_of_row, group_of_item);
  const std::vector<std::vector<Index>> members = ListMembers(groups);
  std::vector<SparseEntry> entries;
  std::vector<Index> firsts;
  for (Index row = 0; row < counts.rows(); ++row) {
    const auto first =
        static_cast<std::int32_t>(firsts.emplace_back(groups[row] < 0 ? row : members[groups[row]][0]));
    counts.ForEachIn(row, [&](std::int32_t word, float count) { entries.push_back({first, word, count}); });
  }
  counts = Gather(FromEntries(counts.rows(), counts.cols, entries), firsts);
}

}  // namespace fewsight
