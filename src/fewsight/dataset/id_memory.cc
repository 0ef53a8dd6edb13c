#include "fewsight/dataset/id_memory.h"

#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;
using BySource = std::map<std::string, std::vector<Statement>>;

// A table that was in memory is saved as given-NAME, under which it is read later.
std::string NameOf(const TableSource& source) {
  const std::string stem = Path(source.name()).stem().string();
  if (source.bytes() != nullptr) return "given-" + stem;
  return stem.starts_with("given-") ? stem
                                    : EscapeBytes(fs::weakly_canonical(fs::absolute(source.path())).string());
}

// What a row says. The guess holds whatever else its reader wants to compare.
std::string Content(const Statement& row) {
  return fmt::format("{}\n{}\n{}\n{}", row.id, row.label, row.guess, row.of_detector ? "" : KeyOf(row.where));
}

// A row with this guess starts each source.
constexpr const char* kSourceMark = "(source)";

std::string FormatGiven(const BySource& by_source) {
  std::vector<Statement> all;
  for (const auto& [name, rows] : by_source) {
    all.push_back({{.id = name, .guess = kSourceMark}});
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return FormatStatements(all);
}

BySource ReadGiven(const InputFile& file) {
  BySource by_source;
  std::string name;
  for (Statement& row : ReadStatements(ReadTable(file, {kIdColumn, kLabelColumn}))) {
    if (row.guess == kSourceMark) name = row.id;
    if (row.guess != kSourceMark) by_source[name].push_back(std::move(row));
  }
  return by_source;
}

BySource ReadGiven(const Path& folder) {
  return fs::exists(folder / kGivenFile) ? ReadGiven(InputFile(folder / kGivenFile)) : BySource();
}

}  // namespace

IdMemory::IdMemory(const Collection& collection, std::vector<Fingerprint> pictures)
    : ids_(collection.ids),
      pictures_(std::move(pictures)),
      index_(ids_, collection.path, collection.numbered),
      input_(collection.path) {}

void IdMemory::Recall(const Path& folder) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(folders_, folder) > 0) return;
  const RunRecord record = ReadRunRecord(folder / kResultsFile);
  for (auto& [name, rows] : ReadGiven(folder)) {
    const std::string file = name.substr(0, name.rfind(kBoxesOfSource));
    by_source_.try_emplace(
        record.moved.contains(file) ? NameOf(record.moved.at(file)) + name.substr(file.size()) : name,
        std::move(rows));
  }
  std::error_code missing;
  for (const TableSource& input : record.Inputs("input"))
    same_file_ = same_file_ || fs::equivalent(input.path(), input_, missing);
  folders_.push_back(folder);
}

Index IdMemory::Exact(const std::string& id) const { return index_.Exact(id).value_or(-1); }

void IdMemory::Find(std::span<Statement> rows, bool loosely) const {
  const std::lock_guard lock(mutex_);
  std::unordered_map<Index, std::string>
      claimed;  // By which id. Copies of a picture each keep their own answers.
  for (Statement& row : rows) {
    row.item = Exact(row.id);
    if (row.item < 0 && loosely && index_.Matches(row.id).size() == 1) row.item = index_.Matches(row.id)[0];
    if (row.item < 0) continue;
    const Fingerprint there = picture(row.item);
    const bool comparable =
        row.picture != 0 && !pictures_.empty() && (there == 0 || KindOf(there) == KindOf(row.picture));
    if (comparable && Unturned(there) != Unturned(row.picture)) row.item = -1;
    if (row.item >= 0) claimed.emplace(row.item, row.id);
  }
  std::optional<std::unordered_map<std::string, Fingerprint>> seen;
  const auto was_a_copy =
      [&](const std::string& id) {  // Otherwise the picture has moved there, and was answered again.
        if (!seen) seen = folders_.empty() ? decltype(seen)::value_type() : ReadPictures(folders_[0]);
        return seen->contains(id);
      };
  for (Statement& row : rows) {
    if (row.item >= 0 || row.picture == 0) continue;
    for (Index item = std::ssize(by_picture_); item < std::ssize(pictures_); ++item)
      by_picture_.emplace(Unturned(pictures_[item]), item);
    const auto rank = [&](Index item) {
      return std::tuple(claimed.contains(item), Path(ids_[item]).filename() == Path(row.id).filename(),
                        -item);
    };
    for (auto [entry, end] = by_picture_.equal_range(Unturned(row.picture)); entry != end; ++entry) {
      const auto claim = claimed.find(entry->second);
      const bool free = claim == claimed.end() || claim->second == row.id || !was_a_copy(claim->second);
      if (free && (row.item < 0 || rank(entry->second) > rank(row.item))) row.item = entry->second;
    }
    if (row.item >= 0) claimed.emplace(row.item, row.id);
  }
  for (Statement& row : rows) {
    if (row.item < 0) continue;
    const bool turned =
        row.picture != picture(row.item) && Unturned(row.picture) == Unturned(picture(row.item));
    if (turned && (row.of_detector || row.where.box)) {
      row.item = -1;
      continue;
    }
    row.id = ids_[row.item];
    if (row.picture == 0) row.picture = picture(row.item);
  }
}

void IdMemory::Locate(const TableSource& source, std::span<Statement> rows) {
  const std::lock_guard lock(mutex_);
  std::vector<Statement> before = Remembered(source);
  // Another matrix that shares no row with the last holds other features of the same items.
  const auto is_row = [](const Statement& row) {
    return row.picture != 0 && KindOf(row.picture) != PictureKind::kFile;
  };
  if (!same_file_ && !before.empty() && std::ranges::all_of(before, is_row)) {
    std::vector<Statement> found = before;
    Find(found);
    if (std::ranges::none_of(found, [](const Statement& row) { return row.item >= 0; })) {
      for (Statement& row : before) row.picture = 0;
      renumbered_ = true;
    }
  }
  std::unordered_map<std::string, const Statement*> by_content;
  std::unordered_map<std::string, Fingerprint> by_id;
  for (const Statement& row : before) {
    by_content.emplace(Content(row), &row);
    by_id.emplace(row.id, row.picture);
  }
  Milliseconds time = TimeOfChange(source.path());
  if (!before.empty() && !folders_.empty())
    time = std::max(time, TimeOfChange(folders_[0] / kGivenFile));  // An older copy may have been put back.

  if (!before.empty() && fs::is_directory(source.path()))
    time = Now();  // A folder does not tell when its files changed.

  std::vector<Statement*> fresh;
  std::vector<std::pair<const Statement*, std::string>> kept;  // With their ids as they were typed.
  bool recalled_all = false;
  for (Statement& row : rows) {
    const auto same = by_content.find(Content(row));
    if (same != by_content.end() || row.time == 0)
      row.time = same != by_content.end() ? same->second->time : time;
    row.picture = same != by_content.end() ? same->second->picture : 0;
    row.seen = same != by_content.end();
    Index item = row.picture == 0 ? Exact(row.id) : -1;
    if (row.picture == 0 && item < 0) {
      for (std::size_t f = 0; !recalled_all && f < folders_.size(); ++f)
        by_id.merge(ReadPictures(folders_[f]));
      recalled_all = true;
      if (by_id.contains(row.id)) row.picture = by_id[row.id];
      if (row.picture == 0 && !row.confidence && !index_.Matches(row.id).empty())
        item = index_.Find(row.id, row.place);
      row.seen = row.seen || (item < 0 && by_id.contains(row.id));
    }
    if (item >= 0) row.picture = picture(item);
    if (item >= 0 || row.seen) kept.emplace_back(&row, row.id);
    if (same == by_content.end()) fresh.push_back(&row);
    if (item >= 0) row.id = ids_[item];
  }
  InheritTimes(fresh, NameOf(source));
  std::vector<Statement> remembered;
  for (auto& [row, id] : kept) remembered.emplace_back(*row).id = std::move(id);
  Find(rows);
  Remember(source, std::move(remembered));
}

// A row is no newer because its table was saved under another name, or its id or class is now spelt another
// way.
void IdMemory::InheritTimes(std::span<Statement* const> fresh, const std::string& source) const {
  if (fresh.empty() || by_source_.empty()) return;
  const auto meaning = [](const Statement& row) {
    return fmt::format("{}\n{}\n{}", row.picture != 0 ? std::to_string(row.picture) : row.id,
                       FoldCase(row.label), KeyOf(row.where));
  };
  std::unordered_map<std::string, Milliseconds> times;
  for (const auto& [name, rows] : by_source_) {
    if (name != source && (by_source_.contains(source) || Path(name).filename() == kResultsFile)) continue;
    for (const Statement& row : rows) times[meaning(row)] = std::max(times[meaning(row)], row.time);
  }
  for (Statement* const row : fresh) {
    if (const auto found = times.find(meaning(*row)); found != times.end())
      row->time = std::min(row->time, found->second);
  }
}

void IdMemory::RequireKnown(const Statement& row) const {
  if (row.item >= 0 || row.seen) return;
  const Index alike = index_.Find(row.id, row.place);  // Throws, with the nearest ids.
  throw InputError("{}: no item {}. If {} is meant, write that. Otherwise remove the row.", row.place,
                   Quote(row.id), Quote(ids_[alike]));
}

void IdMemory::LocateKnown(const TableSource& source, std::span<Statement> rows, Progress& progress) {
  Locate(source, rows);
  for (const Statement& row : rows) RequireKnown(row);
  NoteWaiting(rows, source.name(), progress);
}

std::vector<Statement> IdMemory::Remembered(const TableSource& source) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_source_.find(NameOf(source));
  return found == by_source_.end() ? std::vector<Statement>() : found->second;
}

void IdMemory::Remember(const TableSource& source, std::vector<Statement> rows) {
  const std::lock_guard lock(mutex_);
  by_source_[NameOf(source)] = std::move(rows);
}

void IdMemory::NoteWaiting(std::span<const Statement> rows, const std::string& source,
                           Progress& progress) const {
  const std::lock_guard lock(mutex_);
  if (std::exchange(renumbered_, false))
    progress.Note(fmt::format(
        "{}: every row that it names has changed. They are taken for the same items, by their numbers.",
        source));
  std::set<std::string> waiting[2];
  for (const Statement& row : rows) {
    if (row.item < 0 && row.seen && !row.IsTakenBack())
      waiting[Exact(row.id) >= 0 && picture(Exact(row.id)) != 0 ? 1 : 0].insert(row.id);
  }
  if (!waiting[0].empty())
    progress.Note(fmt::format(
        "{}: what it says of {} item(s) waits, because they are missing or unreadable, such as {}.", source,
        waiting[0].size(), Quote(*waiting[0].begin())));
  if (!waiting[1].empty())
    progress.Note(fmt::format(
        "{}: what it says of {} item(s) waits, such as {}: it was about another picture of that name, or the "
        "picture has changed. Answer those again, or take your table to a new output folder.",
        source, waiting[1].size(), Quote(*waiting[1].begin())));
}

Texts IdMemory::Files() const {
  const std::lock_guard lock(mutex_);
  std::string pictures = "id,picture\n";
  pictures.reserve(
      pictures_.empty() ? 0 : pictures_.size() * (ids_.back().size() + sizeof(SpellFingerprint(0)) + 2));
  for (std::size_t item = 0; item < pictures_.size(); ++item) {
    const std::array text = SpellFingerprint(pictures_[item]);
    AppendCsvRow(pictures, {ids_[item], {text.data(), pictures_[item] == 0 ? 0 : text.size()}});
  }
  Texts files = {{kGivenFile, FormatGiven(by_source_)}};
  files[kPicturesFile] = std::move(pictures);
  return files;
}

std::string MergeGiven(const std::string& given, const Path& folder) {
  BySource earlier = ReadGiven(folder);
  if (earlier.empty()) return given;
  BySource now = ReadGiven(InputFile(kGivenFile, given));
  for (auto& [name, rows] : now) {
    std::unordered_map<std::string, const Statement*> known;
    for (const Statement& row : earlier[name]) known.emplace(Content(row), &row);
    for (Statement& row : rows) {
      if (const auto same = known.find(Content(row));
          same != known.end() && same->second->picture == row.picture)
        row.time = same->second->time;
    }
  }
  now.merge(earlier);
  return FormatGiven(now);
}

}  // namespace fewsight
