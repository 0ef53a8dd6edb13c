#include "fewsight/dataset/tags.h"

#include <fmt/format.h>

#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/captions.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/formats/name_list.h"
#include "fewsight/image/metadata.h"

namespace fewsight {
namespace {

constexpr std::string_view kCaptionColumn[] = {"caption", "captions", "description", "text"};
constexpr std::string_view kTextColumn[] = {
    "tags",   "tag",   "keywords", "keyword", "people",   "person",      "names", "label",
    "labels", "class", "category", "caption", "captions", "description", "text",  "name"};

std::optional<NameFinder> ReadNames(const TableSource& source) {
  if (source.empty()) return std::nullopt;
  const std::vector<std::string> names =
      ReadNameList(source, {"name", "names", "person", "people", "fullname", "tag", "tags"}, std::nullopt);
  if (names.empty()) throw InputError("{}: has no names. Write one on each line.", source.name());
  return NameFinder(names);
}

void NoteUnfound(const NameFinder& finder, std::span<const TagList> lists, Progress& progress) {
  std::set<std::string> unfound(finder.names().begin(), finder.names().end());
  for (const TagList& list : lists) {
    for (const std::string& tag : list.tags) unfound.erase(tag);
  }
  std::vector<std::string> some;
  for (auto name = unfound.begin(); name != unfound.end() && some.size() < 10; ++name)
    some.push_back(Quote(*name));
  if (!some.empty())
    progress.Note(fmt::format("Names that were found nowhere ({}): {}. Check how they are spelt.",
                              unfound.size(), fmt::join(some, ", ")));
}

// "Ann, Bob" is two tags and "Smith, John" is one. Tags that stand side by side also stand alone, or in
// longer lists.
bool CommasSeparate(std::span<const TagList> lists) {
  std::set<std::string_view> whole;
  for (const TagList& list : lists) whole.insert(list.tags.begin(), list.tags.end());
  Index with_comma = 0;
  Index telling = 0;
  for (const std::string_view tag : whole) {
    const std::vector<std::string> pieces = Split(tag, ",");
    with_comma += pieces.size() > 1 ? 1 : 0;
    telling +=
        pieces.size() > 2 || (pieces.size() == 2 && (whole.contains(pieces[0]) || whole.contains(pieces[1])))
            ? 1
            : 0;
  }
  return 3 * telling > with_comma;
}

// Names from a list are spelt as it has them.
void Finish(const std::optional<NameFinder>& finder, std::vector<TagList>& lists, Progress& progress) {
  if (finder) return NoteUnfound(*finder, lists, progress);
  if (CommasSeparate(lists)) {
    for (TagList& list : lists) list.tags = Split(fmt::format("{}", fmt::join(list.tags, ",")), ",");
  }
  std::vector<std::string*> names;
  for (TagList& list : lists) {
    for (std::string& tag : list.tags) names.push_back(&tag);
  }
  UnifySpellings(names, progress);
}

}  // namespace

std::vector<TagList> ReadTags(const TableSource& source, const TableSource& names, const IdIndex& index,
                              Progress& progress) {
  const std::optional<NameFinder> finder = ReadNames(names);
  std::vector<std::string_view> id_names = {"bag", "bagid", "photo"};
  id_names.insert(id_names.end(), std::begin(kIdColumn), std::end(kIdColumn));
  const Table table = ReadTable(source.Open(), {id_names, kTextColumn}, /*open_ended=*/kTextColumn);
  const Index id = index.FindColumn(table, id_names);
  std::vector<Index> columns = table.FindAll(kTextColumn);
  if (!finder && IsNamed(table.header[columns[0]], kCaptionColumn))
    throw InputError(
        "{}: has captions, which need a list of the names to look for. Give --names, with one on each line.",
        table.name);
  if (!finder) columns.resize(1);

  std::vector<TagList> lists;
  for (const Record& row : table.rows) {
    std::string text;
    for (const Index column : columns) {
      const bool last =
          column + 1 == std::ssize(table.header.cells);  // Its unquoted separators have made more cells.
      for (Index cell = column; cell == column || (last && cell < std::ssize(row.cells)); ++cell)
        (text += row[cell]) += ';';
    }
    std::vector<std::string> tags = finder ? finder->Find(text) : Split(text, ";|\n");
    if (row[id].empty() && !tags.empty())
      throw InputError("{}: the tag {} has no id. Fill it in, or remove the row.", table.Place(row),
                       Quote(tags[0]));
    if (!row[id].empty()) lists.push_back({std::string(row[id]), table.Place(row), std::move(tags)});
  }
  Finish(finder, lists, progress);
  return lists;
}

std::vector<TagList> ReadEmbeddedTags(const Collection& collection, const TableSource& names,
                                      Progress& progress) {
  const std::optional<NameFinder> finder = ReadNames(names);
  if (!collection.has_images() || collection.images.file(0) == nullptr)
    throw InputError("{}: holds no photo files, so it has no embedded tags. Give --tags a table.",
                     collection.path.string());
  std::vector<Metadata> all(collection.size());
  progress.Begin("Reading metadata", collection.size());
  ParallelEach(collection.size(), [&](Index item) {
    if (const auto reason =
            ReasonForFailure([&] { all[item] = ReadMetadata(*collection.images.file(item)); }))
      progress.Note(*reason);
    progress.Advance();
  });
  std::vector<TagList> lists;
  for (Index item = 0; item < collection.size(); ++item) {
    const auto& [keywords, captions] = all[item];
    const std::string tags = fmt::format("{}", fmt::join(keywords, ";"));
    // Cameras write captions of their own, so a photo in which no name is found counts as not tagged yet.
    TagList list{
        collection.ids[item], collection.ids[item],
        finder ? finder->Find(fmt::format("{};{}", tags, fmt::join(captions, ";"))) : Split(tags, ";")};
    if (!list.tags.empty()) lists.push_back(std::move(list));
  }
  if (lists.empty() && !finder &&
      !std::ranges::all_of(all, [](const Metadata& one) { return one.captions.empty(); }))
    throw InputError(
        "{}: its photos have captions, but no keywords. Give --names, with the names to look for.",
        collection.path.string());
  Finish(finder, lists, progress);
  return lists;
}

}  // namespace fewsight
