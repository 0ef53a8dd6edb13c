#include "fewsight/pipeline/answers.h"

#include <set>

#include "fewsight/base/text.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/canonical_path.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutsideId =
    "(outside)";  // Among the rows of a class folder: it has examples that are no items.

bool IsStoreFile(const Path& path) {
  return fs::is_directory(path) || path.filename() == kResultsFile || path.filename() == kLabelsFile;
}

bool IsOfMatrix(const RunRecord& record) {
  const std::vector<TableSource> inputs = record.Inputs("input");
  return !record.command.empty() && (inputs.empty() || fs::is_regular_file(inputs[0].path()));
}

void RenameIfOlder(Statement& row, const AnswerStore& store) {
  if (row.time <= store.renamed) Rename(row, store.renames);
}

// What rows are about. A detector's are about their whole photo.
std::string Topic(const Statement& row) {
  return fmt::format("{}\n{}\n{}", row.id, row.picture, row.of_detector ? "boxes" : KeyOf(row.where));
}

class Gatherer {
 public:
  Gatherer(bool of_detector, const SourceReader& read, const Source& source, const Items& items,
           Progress& progress)
      : read_(read),
        source_(source),
        items_(items),
        memory_(*items.memory),
        progress_(progress),
        own_(Canonical(source.out)),
        said_{.of_detector = of_detector} {}

  Said Gather(std::span<const TableSource> given) {
    std::vector<Path> continued;
    for (const TableSource& table : given) {
      if (const Path folder = FolderContinuedBy(table); !folder.empty())
        memory_.Recall(continued.emplace_back(folder));
      given_.insert(Canonical(table.path()));
      new_examples_ = new_examples_ || IsClassFolder(table.path());
    }
    if (!own_.empty()) {
      const bool continues = source_.reopened || std::ranges::count(continued, own_) > 0;
      said_.store = std::make_shared<AnswerStore>(source_.out, /*may_set_aside=*/!continues, progress_);
      if (continues || (given.empty() && IsOnTheSameInput(said_.store->record())))
        continued.insert(continued.begin(), own_);
    }
    for (const Path& folder : continued) ReadFolder(folder);
    given_.clear();
    for (const TableSource& table : given) Read(table, /*table_number=*/0);
    if (said_.store) ReadOwnStore();
    for (Statement& row : said_.others) row.seen = row.seen || source_.reopened;
    return std::move(said_);
  }

 private:
  bool IsOnTheSameInput(const RunRecord& record) const {
    return std::ranges::all_of(record.Inputs("input"), [&](const TableSource& input) {
      return !input.exists() || Canonical(input.path()) == Canonical(source_.path);
    });
  }

  // Stops at an id that is unknown, and says which rows wait.
  void Check(std::span<Statement> rows, const std::string& name, bool strict) {
    for (Statement& row : rows) {
      if (strict && row.item < 0 && !row.seen) {
        const auto& skipped = items_.collection.skipped;
        if (const auto file = std::ranges::find(skipped, row.id, &Skipped::id); file != skipped.end())
          throw InputError("{}: {} cannot be used: {}. Do that, or remove the row.", row.place, Quote(row.id),
                           file->reason);
        memory_.RequireKnown(row);
      }
      row.seen = row.seen || row.item < 0;
    }
    memory_.NoteWaiting(rows, name, progress_);
  }

  void Add(std::vector<Statement> rows, const TableSource& table, bool strict) {
    std::erase_if(rows, [&](const Statement& row) { return row.of_detector != said_.of_detector; });
    Check(rows, table.name(), strict && !source_.reopened);
    std::ranges::move(rows, std::back_inserter(said_.others));
    said_.sources.push_back(table.bytes() != nullptr ? table : fs::absolute(table.path()));
  }

  void ReadOwnStore() {
    AnswerStore& store = *said_.store;
    LocateStore(store, memory_);
    AddRenames(said_.renames, store.renames);
    std::vector<Statement> rows = store.rows;
    std::erase_if(rows, [&](const Statement& row) {
      return row.of_detector != said_.of_detector || row.IsOpenGuess() || row.IsTakenBack();
    });
    const Path path = store.folder() / kLabelsFile;
    if (store.typed && visited_.contains(Canonical(path))) return;
    Check(rows, path.string(), !store.typed && !source_.reopened);
    if (const Index used = std::ranges::count_if(rows, [](const Statement& row) { return row.item >= 0; });
        used > 0)
      progress_.Note(fmt::format("Your answers in {}: {}.", store.folder().string(), used));
  }

  void ReadFolder(const Path& folder) {
    if (!visited_.insert(folder).second) return;
    memory_.Recall(folder);
    const std::shared_ptr<AnswerStore> store =
        folder == own_ ? said_.store
                       : std::make_shared<AnswerStore>(folder, /*may_set_aside=*/false, progress_);
    for (const char* const role :
         {said_.of_detector ? "boxes" : "labels", "examples"}) {  // The last is the first release's.
      for (const TableSource& table : store->record().Inputs(role)) {
        if (given_.contains(Canonical(table.path()))) continue;
        if (const Path other = FolderContinuedBy(table); !other.empty() && IsStoreFile(table.path()))
          ReadFolder(other);
        Read(table, ++tables_);
      }
    }
    if (folder == own_) return;
    AddRenames(said_.renames, store->renames);
    for (Statement& row : said_.others) RenameIfOlder(row, *store);

    // That folder may have been made anew since. What it said before counts until it says otherwise.
    LocateStore(*store, memory_);
    const TableSource table = folder / kResultsFile;
    std::vector<Statement> rows = Snapshot(table);
    std::set<std::string> again;
    for (const Statement& row : store->rows) again.insert(Topic(row));
    std::erase_if(rows, [&](const Statement& row) { return again.contains(Topic(row)); });
    for (Statement& row : rows) RenameIfOlder(row, *store);
    rows.insert(rows.end(), store->rows.begin(), store->rows.end());
    memory_.Remember(table, rows);
    Add(std::move(rows), table, /*strict=*/!store->typed);
    visited_.insert(table.path());
  }

  std::vector<Statement> Snapshot(const TableSource& table) const {
    std::vector<Statement> rows = memory_.Remembered(table);
    for (Statement& row : rows) std::tie(row.seen, row.place) = std::pair(true, table.name());
    memory_.Find(rows);
    return rows;
  }

  // Tables that are remembered have numbers from 1.
  void Read(const TableSource& table, int table_number) {
    const Path path = Canonical(table.path());
    const bool own_store = !own_.empty() && path == own_ / kLabelsFile && table.exists();
    if (own_store ? !said_.store->typed
                  : IsStoreFile(table.path()) && !FolderContinuedBy(table).empty() && !IsTypedStore(path))
      return;
    if (!path.empty() && !visited_.insert(path).second) return;
    std::vector<Statement> rows;
    if (table_number > 0 && !table.exists()) {
      rows = Snapshot(said_.of_detector && !IsStoreFile(path) ? Path(path.string() + kBoxesOfSource) : table);
      const bool had_examples =
          std::erase_if(rows, [](const Statement& row) { return row.id == kOutsideId; }) > 0;
      if (had_examples && !source_.reopened && !new_examples_)
        throw InputError(
            "{}: is gone, and the earlier run learnt from its examples. Put it back, or add its new place as "
            "--labels.",
            table.name());
      progress_.Note(fmt::format("{} is gone. {} of its rows are remembered, and still count{}.",
                                 table.name(), rows.size(),
                                 had_examples ? "; its examples from outside the collection do not" : ""));
      if (IsStoreFile(path)) table_number = kStored;
    } else if (!fs::is_directory(path) && HasPictures(table.Open())) {  // A copy of a store.
      rows = ReadStatements(ReadTable(table.Open(), {kIdColumn, kLabelColumn}));
      std::erase_if(rows, [](const Statement& row) { return row.id == kRenameId; });
      for (Statement& row : rows) row.seen = true;
      memory_.Find(rows);
      memory_.Remember(table, rows);
      table_number = kStored;
    } else {
      // The entries of a vector mean the items that had those positions when it was first read.
      if (table_number > 0 && !fs::is_directory(path) && ArrayFile::Recognises(table.Open()))
        rows = Snapshot(table);
      if (rows.empty() || (!path.filename().string().starts_with("given-") &&
                           TimeOfChange(path) > std::ranges::max(rows, {}, &Statement::time).time))
        rows = read_(table);
    }
    if (said_.of_detector && table_number == 0)
      table_number = ++tables_;  // Of each photo the last file counts.
    for (Statement& row : rows)
      row.table = said_.of_detector && row.table == kStored && table.exists() ? kStored : table_number;
    Add(std::move(rows), table, /*strict=*/true);
  }

  // A person's own table that lies in an output folder under the store's name.
  static bool IsTypedStore(const Path& path) {
    return path.filename() == kLabelsFile && fs::exists(path) && !HasGuesses(InputFile(path));
  }

  const SourceReader& read_;
  const Source& source_;
  const Items& items_;
  IdMemory& memory_;
  Progress& progress_;
  Path own_;
  Said said_;
  std::set<Path> given_;
  std::set<Path> visited_;
  int tables_ = 0;
  bool new_examples_ = false;
};

// Examples are found by their files, and later by their pictures, if the photos of which they are copies have
// been renamed.
void LocateExamples(const TableSource& folder, std::vector<Statement>& rows, const Items& items,
                    std::vector<Path>& outside) {
  IdMemory& memory = *items.memory;
  ExampleFinder finder(items.collection.images);
  const std::vector<Statement> remembered = memory.Remembered(folder);
  std::unordered_map<std::string, const Statement*> before;
  for (const Statement& row : remembered) before.emplace(row.guess, &row);
  std::vector<Statement> inside;
  for (Statement& row : rows) {
    const Statement* const known = before.contains(row.id) ? before[row.id] : nullptr;
    const std::string below = row.id;
    row.item = finder.Find(row.example).value_or(-1);
    if (row.item < 0 && known != nullptr &&
        Unturned(known->picture) == Unturned(FingerprintOfFile(row.example))) {
      row.picture = known->picture;
      memory.Find({&row, 1});
    }
    if (row.item < 0) row.item = items.collection.images.size() + std::ssize(outside);
    if (row.item >= items.collection.images.size()) outside.push_back(row.example);
    if (row.item >= items.collection.size()) continue;
    row.id = items.collection.ids[row.item];
    row.picture = memory.picture(row.item);
    row.time = known != nullptr && Unturned(known->picture) == Unturned(row.picture)
                   ? known->time
                   : TimeOfChange(row.example.parent_path());
    inside.emplace_back(row).guess = below;
  }
  if (inside.size() < rows.size()) inside.push_back({{.id = kOutsideId}});
  memory.Remember(folder, std::move(inside));
}

}  // namespace

Path FolderContinuedBy(const TableSource& source) {
  const Path path = source.path();
  Path folder = RunFolderOf(path);
  // A copy that was saved under another name has the guess column too.
  return folder.empty() || IsStoreFile(path) || (fs::is_regular_file(path) && HasGuesses(InputFile(path)))
             ? folder
             : Path();
}

void LocateStore(AnswerStore& store, IdMemory& memory) {
  std::vector<Statement>& rows = store.rows;
  const auto typed = std::ranges::stable_partition(
      rows, [](const Statement& row) { return row.confidence || row.picture != 0; });
  std::vector<std::string> topics;
  for (const Statement& row : rows) topics.push_back(Topic(row));
  const std::span ours(rows.begin(), typed.begin());
  for (Statement& row : ours) row.seen = true;
  memory.Find(ours, IsOfMatrix(store.record()));
  if (!typed.empty()) memory.Locate(store.folder() / kLabelsFile, typed);
  for (std::size_t i = 0; i < rows.size(); ++i)
    store.changed = store.changed || (!store.foreign && topics[i] != Topic(rows[i]));

  std::ranges::stable_sort(rows, {}, &Statement::time);
  std::set<std::string> newer;
  std::ranges::reverse(rows);
  std::erase_if(rows,
                [&](const Statement& row) { return !row.of_detector && !newer.insert(Topic(row)).second; });
  std::ranges::reverse(rows);
}

std::vector<Answer> CurrentResults(const Said& said, std::span<const Statement> labels,
                                   const IdMemory& memory, Progress& progress) {
  const AnswerStore& store = *said.store;
  std::vector<Statement> rows = store.Results();
  memory.Find(rows, IsOfMatrix(store.record()));
  if (const auto gone = std::erase_if(rows, [](const Statement& row) { return row.item < 0; }); gone > 0)
    progress.Note(fmt::format("Left out: {} rows of {} whose items are missing or have changed.", gone,
                              (store.folder() / kResultsFile).string()));
  for (Statement& row : rows) {
    const bool persons = row.guess == kRejected || (row.guess.empty() && !row.label.empty());
    if (!persons) continue;
    const auto own = std::ranges::equal_range(labels, row.item, {}, &Statement::item);
    const auto is_about = [&](const Statement& label) {
      return !label.IsTakenBack() && !PiecesMeant(label.where, {&row.where, 1}).empty();
    };
    if (std::ranges::none_of(own, is_about)) static_cast<Answer&>(row) = {.id = row.id, .where = row.where};
  }
  return {std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end())};
}

std::vector<Statement> Said::All() const {
  std::vector<Statement> all;
  const auto counts = [&](const Statement& row) { return row.item >= 0 && row.of_detector == of_detector; };
  std::ranges::copy_if(others, std::back_inserter(all), counts);
  if (store) {
    for (Statement& row : all) RenameIfOlder(row, *store);
    std::ranges::copy_if(store->rows, std::back_inserter(all), counts);
  }
  std::ranges::stable_sort(all, {}, [](const Statement& row) { return std::pair(row.item, row.time); });
  return all;
}

std::vector<Statement> Said::Labels(Progress& progress) const {
  std::vector<Statement> all = All();
  std::vector<std::string*> names;
  for (Statement& row : all) names.push_back(&row.label);
  UnifySpellings(names, progress);
  std::vector<Statement> newest;
  std::vector<const Statement*> replaced;
  std::map<std::string, std::size_t> positions;  // In `newest`, of the places in one item.
  std::map<std::string, const Statement*> by_table;
  for (const Statement& row : all) {
    if (!newest.empty() && newest.back().item != row.item) {
      positions.clear();
      by_table.clear();
    }
    const std::string place = KeyOf(row.where);
    const Statement& twin =
        *by_table.try_emplace(place + '\n' + std::to_string(row.table), &row).first->second;
    RequireAgreement(twin, row);
    const auto [position, fresh] = positions.try_emplace(place, newest.size());
    if (fresh) newest.push_back(row);
    Statement& kept = newest[position->second];
    if (kept.table == 0 && kept.label != row.label) replaced.push_back(&row);
    kept = row;
  }
  if (!replaced.empty())
    progress.Note(fmt::format(
        "{} of the labels that you gave have been changed since, such as that of {} ({}). The newest counts.",
        replaced.size(), Quote(replaced[0]->id), replaced[0]->place));
  return newest;
}

Said Gather(std::span<const TableSource> given, bool of_detector, const SourceReader& read,
            const Source& source, const Items& items, Progress& progress) {
  return Gatherer(of_detector, read, source, items, progress).Gather(given);
}

Said GatherLabels(std::span<const TableSource> given, const Source& source, const Items& items,
                  Progress& progress) {
  std::vector<Path> outside;
  const auto read = [&](const TableSource& table) {
    std::vector<Statement> rows =
        ReadLabels(table, items.memory->index(), items.collection.ids, progress, EmptyLabels::kCorrections);
    if (IsClassFolder(table.path()) && items.collection.has_images()) {
      LocateExamples(table, rows, items, outside);
    } else {
      items.memory->Locate(table, rows);
    }
    return rows;
  };
  Said said = Gather(given, /*of_detector=*/false, read, source, items, progress);
  said.outside = std::move(outside);
  return said;
}

void Overrule(std::vector<Answer>& results, std::span<const Statement> labels) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> rows_of_id;
  for (const Statement& label : labels) rows_of_id[label.id];
  for (std::size_t row = 0; !labels.empty() && row < results.size(); ++row) {
    if (const auto found = rows_of_id.find(results[row].id); found != rows_of_id.end())
      found->second.push_back(row);
  }
  std::vector<bool> dropped(results.size());
  for (const Statement& label : labels) {
    const std::vector<std::size_t>& rows = rows_of_id[label.id];
    std::vector<Where> places;  // Topics give one place several rows.
    for (const std::size_t row : rows) {
      if (std::ranges::count(places, results[row].where) == 0) places.push_back(results[row].where);
    }
    const std::vector<Index> meant = PiecesMeant(label.where, places);
    if (label.IsTakenBack() || meant.size() != 1 || (label.where.box && !places[meant[0]].box)) continue;
    std::vector<std::size_t> own;
    std::ranges::copy_if(rows, std::back_inserter(own),
                         [&](std::size_t row) { return results[row].where == places[meant[0]]; });
    const auto same =
        std::ranges::find(own, label.label, [&](std::size_t row) { return results[row].label; });
    for (const std::size_t row : own) dropped[row] = same == own.end() && row != own[0];
    Answer& answer = results[same == own.end() ? own[0] : *same];
    std::tie(answer.label, answer.confidence, answer.guess) =
        std::tuple(label.label, 1, label.label.empty() ? kRejected : "");
  }
  std::erase_if(results, [&](const Answer& answer) { return dropped[&answer - results.data()]; });
}

}  // namespace fewsight
