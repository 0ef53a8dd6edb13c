#include "fewsight/dataset/answer_store.h"

#include <set>
#include <unordered_set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEdited =
    " edited";  // After the checksum in kWrittenFile, once it holds edits too.
constexpr Milliseconds kLongAgo = 1;

Table ReadRows(const InputFile& file) { return ReadTable(file, {kIdColumn, kLabelColumn}); }

// The first release kept the labels of a loop in results.csv alone.
bool MayHoldTheOnlyCopy(const RunRecord& record) {
  const std::vector<TableSource> sources = record.Inputs("labels");
  return sources.empty() || std::ranges::any_of(sources, [&](const TableSource& source) {
           return !source.exists() || ResultsPath(source.path()).filename() == kResultsFile;
         });
}

// A spreadsheet that stayed open over a run saves the table that it had saved before, which that run kept
// aside.
std::vector<Answer> OriginalOf(const Table& table, const Path& folder) {
  std::vector<Answer> written = ReadAnswers(folder / kWrittenFile);
  Path last;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("results.kept-") &&
        (last.empty() || entry.last_write_time() > fs::last_write_time(last)))
      last = entry.path();
  }
  std::vector<Answer> kept;
  if (last.empty() || ReasonForFailure([&] { kept = ReadAnswers(last); })) return written;
  const Index strange = CountStrangeRows(table, kept);
  return strange < CountStrangeRows(table, written) && 2 * strange <= std::ssize(table.rows)
             ? std::move(kept)
             : std::move(written);
}

}  // namespace

std::vector<OutputFile> AsFiles(const Texts& texts) {
  std::vector<OutputFile> files;
  for (const auto& [name, text] : texts)
    files.push_back({name, {name.ends_with(".csv") ? MarkFor(text) : "", text}});
  // The answers must be safe before the record of the edits that they came from changes.
  std::ranges::stable_partition(files, [](const OutputFile& file) { return file.name == kLabelsFile; });
  return files;
}

std::string HeadOfWritten(std::string_view results) {
  return fmt::format("\"{}\"\n", ChecksumText(std::array{MarkFor(results), results}));
}

std::unordered_map<std::string, Fingerprint> ReadPictures(const Path& folder) {
  std::unordered_map<std::string, Fingerprint> pictures;
  if (!fs::exists(folder / kPicturesFile)) return pictures;
  ForEachRecord({.name = kPicturesFile, .text = ReadText(InputFile(folder / kPicturesFile))},
                [&](Index, CsvCells cells) {
                  if (cells.size() == 2) pictures.emplace(cells[0], ParseFingerprint(cells[1]));
                  return true;
                });
  return pictures;
}

AnswerStore::AnswerStore(Path folder, bool may_set_aside, Progress& progress)
    : folder_(std::move(folder)), identity_(Identity()) {
  record_ = ReadRunRecord(folder_ / kResultsFile);
  if (fs::exists(folder_ / kLabelsFile)) {
    // Some other table may have that name, in a folder that is not only ours.
    const std::optional<std::string> failure = ReasonForFailure([&] { ReadLabelsFile(); });
    if (failure && HasGuesses(InputFile(folder_ / kLabelsFile))) throw InputError("{}", *failure);
    if (failure) foreign = typed = true;
  }
  if (record_.command.empty() || !fs::exists(folder_ / kResultsFile)) return;
  const std::optional<std::string> damage = ReasonForFailure([&] { AbsorbEdits(progress); });
  if (damage && !may_set_aside) throw InputError("{}", *damage);
  if (damage) progress.Note(fmt::format("No edits are taken from {}", *damage));
  if (!fs::exists(folder_ / kPicturesFile)) PinToPictures();
}

// The first release knew only names. They mean the photos that have them now, in the folder that its job was
// run on.
void AnswerStore::PinToPictures() {
  const std::vector<TableSource> inputs = record_.Inputs("input");
  for (Statement& row : rows) {
    if (inputs.empty() || row.picture != 0 || !row.confidence) continue;
    row.picture = FingerprintOfFile(inputs[0].path() / row.id);
    changed = changed || row.picture != 0;
  }
}

std::string AnswerStore::Identity() const {
  return FileIdentity(folder_ / kLabelsFile) + "/" + FileIdentity(folder_ / kResultsFile);
}

bool AnswerStore::IsCurrent() const { return Identity() == identity_; }

void AnswerStore::ReadLabelsFile() {
  const Table table = ReadRows(InputFile(folder_ / kLabelsFile));
  const bool timed = table.Find("picture") && table.Find("time");
  Milliseconds time = TimeOfChange(folder_ / kLabelsFile);
  typed = !table.Find("guess") || !table.Find("confidence");
  foreign = !timed || table.header.cells.back() != (table.Find("kind") ? "kind" : "time");
  // The first release's boxes took the place of all that a person's own files say about their photos.
  const bool replaces = !timed && !typed && record_.kind == ModelKind::kDetector;
  for (const TableSource& source : replaces ? record_.Inputs("boxes") : std::vector<TableSource>()) {
    if (source.exists() && ResultsPath(source.path()).filename() != kResultsFile)
      time = std::max(time, TimeOfChange(source.path()) + 2);
  }
  std::set<std::string> cleared;
  for (Statement& row : ReadStatements(table)) {
    if (replaces && row.where.box && !row.IsOpenGuess() && cleared.insert(row.id).second)
      rows.push_back({{.id = row.id, .confidence = 1, .guess = kRejected},
                      0,
                      time - 1,
                      /*of_detector=*/true,
                      row.place});
    if (!timed) row.of_detector = record_.kind == ModelKind::kDetector;
    if (row.time == 0) row.time = time;
    if (typed) row.confidence.reset();
    if (row.id == kRenameId) {
      renames[row.guess] = row.label;
      renamed = std::max(renamed, row.time);
    } else if (row.of_detector || row.label != row.guess) {
      rows.push_back(std::move(row));
    }
  }
}

void AnswerStore::AbsorbEdits(Progress& progress) {
  const InputFile results(folder_ / kResultsFile);
  const std::string now = results.All();
  const bool untouched = ChecksumText(std::array<std::string_view, 1>{now}) == record_.results_checksum;
  const bool has_written = fs::exists(folder_ / kWrittenFile);
  const std::string head = has_written ? ReadHead(folder_ / kWrittenFile, 100) : "";
  // It is another run's if a job was killed between its files, or an older release has written since.
  const bool comparable = head.find(record_.results_checksum) != std::string::npos;
  if (untouched && (comparable ? head.find(kEdited) == std::string::npos : !MayHoldTheOnlyCopy(record_)))
    return;

  const ModelKind kind = record_.kind.value_or(ModelKind::kClassifier);
  const Table table = ReadRows(results);
  const std::vector<Answer> written = comparable ? OriginalOf(table, folder_) : std::vector<Answer>();
  Edits edits = comparable ? FindEdits(table, written, kind, progress) : FindEdits(table, kind, progress);
  of_results_ = edits.renames;
  if (comparable && edits.statements.empty() && edits.renames.empty()) return;
  absorbed_ = ReadText(results);
  changed = changed || !edits.statements.empty() || !edits.renames.empty();

  AddRenames(renames, edits.renames);
  Milliseconds time = TimeOfChange(folder_ / kResultsFile);
  for (Statement& row : rows) {
    Rename(row, edits.renames);
    if (comparable) time = std::max(time, row.time + 1);  // What is stored was said before these edits.
  }
  const std::unordered_map<std::string, Fingerprint> pictures =
      comparable ? ReadPictures(folder_) : decltype(pictures)();
  std::set<std::string> finished;  // Photos whose boxes a person has all judged.
  for (const Statement& row : rows) {
    if (row.of_detector) finished.insert(row.id);
  }
  for (const Statement& row : rows) {
    if (row.IsOpenGuess()) finished.erase(row.id);
  }
  if (!edits.renames.empty()) renamed = time;
  std::unordered_set<std::string_view> ours;
  for (const Answer& row : written) ours.insert(row.id);
  std::set<std::string> replaced;
  for (Statement& edit : edits.statements) {
    edit.time = untouched && !comparable ? kLongAgo : time;
    edit.picture = pictures.contains(edit.id) ? pictures.at(edit.id) : 0;
    if (comparable && !ours.contains(edit.id)) edit.confidence.reset();
    if (edit.IsOpenGuess()) replaced.insert(edit.id);
  }
  std::erase_if(rows, [&](const Statement& row) { return row.IsOpenGuess() && replaced.contains(row.id); });
  for (Statement& edit : edits.statements) {
    if (!edit.IsOpenGuess() || !finished.contains(edit.id)) rows.push_back(std::move(edit));
  }
}

std::vector<Statement> AnswerStore::Results() const {
  std::vector<Statement> results = ReadStatements(ReadRows(InputFile(folder_ / kResultsFile)));
  const std::unordered_map<std::string, Fingerprint> pictures = ReadPictures(folder_);
  const bool guesses = std::ranges::any_of(results, [](const Statement& row) { return !row.guess.empty(); });
  std::set<std::string> labels;
  for (const Statement& row : results) labels.insert(row.label);
  for (Statement& row : results) {
    if (const auto found = pictures.find(row.id); found != pictures.end()) row.picture = found->second;
    if (!guesses && row.confidence < 1) row.guess = row.label;  // That column was deleted.
    if (!labels.contains(row.guess) || Renamed(of_results_, row.guess) == row.label)
      row.guess = Renamed(renames, row.guess);
  }
  return results;
}

Texts AnswerStore::Unsaved(Progress& progress) const {
  if (!changed) return {};
  const Path path = folder_ / kLabelsFile;
  if (foreign && fs::exists(path)) {
    const Path kept = KeptPath(path);
    fs::copy_file(path, kept);
    progress.Note(
        fmt::format("{} is written anew, and the earlier one is kept as {}.", path.string(), kept.string()));
  }
  std::vector<Statement> all = rows;
  for (const auto& [before, after] : renames) {
    if (before != after) all.push_back({{.id = kRenameId, .label = after, .guess = before}, 0, renamed});
  }
  return {{kLabelsFile, FormatStatements(all)}};
}

void AnswerStore::Save(Progress& progress) {
  Texts texts = Unsaved(progress);
  if (absorbed_)
    texts[kWrittenFile] = fmt::format("\"{}{}\"\n{}", record_.results_checksum, kEdited, *absorbed_);
  if (texts.empty()) return;
  const std::string results = identity_.substr(identity_.find('/'));
  ReplaceFiles(folder_, AsFiles(texts));
  identity_ = FileIdentity(folder_ / kLabelsFile) + results;
  foreign = foreign && !changed;
  typed = typed && !changed;
  changed = false;
  absorbed_.reset();
}

}  // namespace fewsight
