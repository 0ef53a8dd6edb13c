#include "fewsight/pipeline/bag_assignment.h"

#include <set>
#include <unordered_map>

#include "fewsight/base/limits.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/dataset/spellings.h"

namespace fewsight {
namespace {

std::vector<std::string> ReadBagNames(const TableSource& source, const Items& items, Progress& progress) {
  const Collection& collection = items.collection;
  static constexpr std::string_view kBagColumn[] = {"bag", "bagid", "group", "photo"};
  const Table table = ReadTable(source.Open(), {kIdColumn, kBagColumn});
  const Index id = items.memory->index().FindColumn(table);
  const Index bag = *table.Find(kBagColumn);
  std::vector<std::string> names(collection.size());
  std::vector<Statement> rows;
  for (const Record& row : table.rows) {
    if (!row[bag].empty()) rows.push_back(Typed(row[id], row[bag], table.Place(row)));
  }
  items.memory->LocateKnown(source, rows, progress);
  for (const Statement& row : rows) {
    const Index item =
        row.item >= 0 ? row.item : items.memory->index().Exact(row.id).value_or(-1);  // Every item needs one.
    if (item < 0) continue;
    if (!names[item].empty() && names[item] != row.label)
      throw InputError("{}: {} is in another bag already. Keep one of them.", row.place, Quote(row.id));
    names[item] = row.label;
  }
  if (const auto left = std::ranges::find(names, ""); left != names.end())
    throw InputError("{}: gives no bag for {}. Give every item one.", table.name,
                     Quote(collection.ids[left - names.begin()]));
  return names;
}

// By row; an empty tag takes the guess away.
std::map<Index, std::string> PlaceCorrections(const Items& items, std::span<const Statement> labels,
                                              Progress& progress) {
  LabelsByItem by_row;
  for (const Statement& label : labels) {
    const std::vector<Index> rows = items.RowsMeant(label);
    const char* const trouble = rows.empty() ? "no such region" : "several regions";
    if (rows.size() == 1) {
      by_row.Add(rows[0], label);
    } else if (!label.seen) {
      throw InputError("{}: {} has {}. Give the x,y,width,height of its row in results.csv.", label.place,
                       Quote(label.id), trouble);
    } else if (!label.IsTakenBack()) {
      progress.Note(fmt::format("A label of {} is not used: it has {}.", label.id, trouble));
    }
  }
  return by_row.Names();
}

// Gives the tags the ids that their pictures have now, and leaves out those that wait.
void FollowPictures(std::vector<TagList>& lists, const TableSource& source, IdMemory& memory,
                    Progress& progress) {
  std::vector<Statement> rows;
  for (const TagList& list : lists)
    rows.push_back(Typed(list.id, fmt::to_string(fmt::join(list.tags, ";")), list.place));
  memory.Locate(source, rows);
  memory.NoteWaiting(rows, source.name(), progress);
  for (std::size_t i = 0; i < rows.size(); ++i)
    lists[i].id = rows[i].item < 0 && rows[i].seen ? "" : rows[i].id;
  std::erase_if(lists, [](const TagList& list) { return list.id.empty(); });
}

}  // namespace

std::vector<Bag> BagAssignment::RowsOf(const Items& items) const {
  std::vector<Bag> bags(names.size());
  for (Index row = 0; row < items.listed; ++row)
    bags[bag_of_item[items.rows.item_of_row[row]]].rows.push_back(row);
  return bags;
}

BagAssignment ReadBagAssignment(const TableSource& table, const Items& items, Progress& progress) {
  const Collection& collection = items.collection;
  std::vector<std::string> of_item = table.empty() ? collection.ids : ReadBagNames(table, items, progress);
  BagAssignment assignment{.source = table.empty() ? collection.path : Path(table.name())};
  std::unordered_map<std::string, Index> numbers;
  for (std::string& name : of_item) {
    if (table.empty() && !collection.has_images()) name.resize(std::min(name.size(), name.rfind("#xywh=")));
    const auto [entry, fresh] = numbers.try_emplace(name, std::ssize(numbers));
    if (fresh) assignment.names.push_back(std::move(name));
    assignment.bag_of_item.push_back(entry->second);
  }
  return assignment;
}

TagsByBag AttachTags(const TableSource& tags, const TableSource& names, const BagAssignment& assignment,
                     const Items& items, Progress& progress) {
  const Collection& collection = items.collection;
  const IdIndex index(assignment.names, assignment.source,
                      collection.numbered && assignment.source == collection.path);
  const bool embedded = tags.path() == kEmbeddedTags;
  std::vector<TagList> lists =
      embedded ? ReadEmbeddedTags(collection, names, progress) : ReadTags(tags, names, index, progress);
  if (!embedded && assignment.names == collection.ids) FollowPictures(lists, tags, *items.memory, progress);
  TagsByBag by_bag;
  std::vector<const TagList*> missing;
  for (const TagList& list : lists) {
    if (!embedded && index.Matches(list.id).empty()) {
      missing.push_back(&list);
      continue;
    }
    std::vector<std::string>& own =
        by_bag[embedded ? assignment.bag_of_item[items.memory->index().Find(list.id, list.place)]
                        : index.Find(list.id, list.place)];
    own.insert(own.end(), list.tags.begin(), list.tags.end());
  }
  if (by_bag.empty() && !missing.empty()) {
    if (!collection.has_images() && assignment.source == collection.path)
      throw InputError("{}: {} is no row of {}. If it is a bag of rows, give --bags, a table id,bag.",
                       missing[0]->place, Quote(missing[0]->id), collection.path.string());
    index.Find(missing[0]->id, missing[0]->place);  // Throws, with the nearest id.
  }
  if (!missing.empty())
    progress.Note(fmt::format("The tags of {} item(s) that are not in {} are not used, such as {} ({}).",
                              missing.size(), assignment.source.string(), Quote(missing[0]->id),
                              missing[0]->place));
  if (std::ranges::all_of(by_bag, [](const auto& entry) { return entry.second.empty(); })) {
    throw InputError("{}: has no tags{}. Name what is in some of the photos.",
                     embedded ? collection.path.string() : tags.name(),
                     names.empty() ? "" : " that are in " + names.name());
  }
  return by_bag;
}

Training PrepareTraining(const Items& items, const BagAssignment& assignment, TagsByBag tags,
                         std::span<const Statement> labels, bool exclusive, Progress& progress) {
  std::vector<Bag> all = assignment.RowsOf(items);
  std::map<Index, std::string> corrections = PlaceCorrections(items, labels, progress);
  std::vector<std::string*> spellings;
  for (auto& [bag, own] : tags) {
    for (std::string& tag : own) spellings.push_back(&tag);
  }
  for (auto& [row, tag] : corrections) spellings.push_back(&tag);
  if (!corrections.empty()) UnifySpellings(spellings, progress);

  std::set<std::string> named;
  for (const auto& [bag, own] : tags) named.insert(own.begin(), own.end());
  for (const auto& [row, tag] : corrections) named.insert(tag);
  named.erase("");
  if (std::ssize(named) > limits::kClasses)
    throw InputError(
        "There are {} different tags, past the limit of {}. Give --names, with those that matter.",
        named.size(), limits::kClasses);
  Training training{{named.begin(), named.end()},
                    {.tag_count = static_cast<int>(named.size()), .exclusive = exclusive}};
  std::ranges::sort(training.tags, NaturalLess);
  const auto number = [&](const std::string& tag) {
    return tag.empty() ? kNoTag
                       : static_cast<int>(std::ranges::lower_bound(training.tags, tag, NaturalLess) -
                                          training.tags.begin());
  };
  for (const auto& [row, tag] : corrections) training.bags.given[row] = number(tag);

  // A table that lists every photo, with few of them filled in, does not say that the others show nobody.
  const Index blank = std::ranges::count_if(tags, [](const auto& entry) { return entry.second.empty(); });
  if (2 * blank > std::ssize(tags))
    std::erase_if(tags, [](const auto& entry) { return entry.second.empty(); });
  for (Index b = 0; b < std::ssize(all); ++b) {
    const auto said = tags.find(b);
    std::set<int> own;
    Bag bag;
    Bag unknown;
    for (const Index row : all[b].rows) {
      const auto given = training.bags.given.find(row);
      (said != tags.end() || given != training.bags.given.end() ? bag : unknown).rows.push_back(row);
      if (given == training.bags.given.end() || given->second == kNoTag) continue;
      if (!own.insert(given->second).second && exclusive)
        throw InputError("{}: two faces are labelled {}. Correct or empty one of them.", assignment.names[b],
                         Quote(training.tags[given->second]));
      unknown.tags.push_back(given->second);
    }
    for (std::size_t t = 0; said != tags.end() && t < said->second.size(); ++t)
      own.insert(number(said->second[t]));
    bag.tags.assign(own.begin(), own.end());
    if (!unknown.rows.empty()) training.untagged.push_back(std::move(unknown));
    if (bag.rows.empty() && bag.tags.empty()) continue;
    training.bags.bags.push_back(std::move(bag));
    training.origins.push_back(b);
  }
  if (std::ranges::none_of(training.bags.bags,
                           [](const Bag& bag) { return !bag.rows.empty() && !bag.tags.empty(); }))
    throw InputError("{}: none of the photos that have tags has a {}. Tag others, or choose other --regions.",
                     items.collection.path.string(), exclusive ? "face" : "region");
  return training;
}

}  // namespace fewsight
