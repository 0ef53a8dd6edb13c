#include "fewsight/dataset/labels.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/edits.h"
#include "fewsight/dataset/exported_guesses.h"
#include "fewsight/dataset/folder.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/dataset/topic_names.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

// A copy of results.csv without its guess column: some rows are certain, and others are not.
bool HasLostItsGuesses(const Table& table) {
  const std::optional<Index> column = table.Find("confidence");
  const auto is_certain = [&](const Record& row) { return ParseTypedNumber(row[*column]) == 1; };
  const auto is_guess = [&](const Record& row) { return ParseTypedNumber(row[*column]).value_or(1) < 1; };
  return column == 2 && IsNamed(table.header[0], std::span(kIdColumn).first(1)) &&
         std::ranges::count_if(table.rows, is_guess) > std::ranges::count_if(table.rows, is_certain);
}

std::vector<Statement> ReadLabelTable(const InputFile& file, const IdIndex& index, EmptyLabels empty,
                                      Progress& progress) {
  Table table = ReadTable(file, {kIdColumn, kLabelColumn});
  const Index label = *table.Find(kLabelColumn);
  const std::optional<Index> guess = table.Find("guess");
  const Index id = index.FindColumn(table);
  std::erase_if(table.rows, [&](const Record& row) {
    if (row[id].empty() && !row[label].empty())
      throw InputError("{}: the label {} has no id. Fill it in, or remove the row.", table.Place(row),
                       Quote(row[label]));
    return row[id].empty() || row[id] == kRenameId || (guess && row[*guess] == kTakenBack);
  });
  std::vector<Statement> labels;
  if (!guess) {
    if (empty == EmptyLabels::kCorrections && HasLostItsGuesses(table))
      throw InputError(
          "{}: has a confidence column and no guess column, so the model's guesses cannot be told from your "
          "labels. Put that column back, or remove the other if every row is yours.",
          table.name);
    const WhereColumns where(table);
    for (const Record& row : table.rows) {
      if (!row[label].empty() || empty == EmptyLabels::kAll)
        labels.push_back(Typed(row[id], row[label], table.Place(row), where.Read(row)));
    }
    return labels;
  }
  const bool topic_names =
      std::ranges::any_of(table.rows, [&](const Record& row) { return IsTopicName(row[*guess]); });
  const bool any_given = std::ranges::any_of(
      table.rows, [&](const Record& row) { return IsTopicName(row[label]) && row[*guess].empty(); });
  const ModelKind kind =
      ReadRunRecord(file.path())
          .kind.value_or(topic_names && !any_given ? ModelKind::kTopics : ModelKind::kClassifier);
  // Its ids are ours, and so exact, unless they are those of another root folder.
  const bool exact = std::ranges::any_of(
      table.rows, [&](const Record& row) { return row[label] == row[*guess] && index.Exact(row[id]); });
  for (Statement& edit :
       FindEdits(table, kind == ModelKind::kTopics ? kind : ModelKind::kTagger, progress).statements) {
    if (!exact) edit.confidence.reset();
    if (!edit.label.empty() || empty != EmptyLabels::kNone) labels.push_back(std::move(edit));
  }
  return labels;
}

std::vector<Statement> ReadLabelVector(const ArrayFile& array, std::span<const std::string> row_ids,
                                       Progress& progress) {
  const std::vector<Index>& shape = array.shape();
  if (shape.empty() || shape.size() > 2 || (shape.size() == 2 && shape[1] != 1)) {
    throw InputError("{}: has the shape {}. A label vector has one value for each item.", array.name(),
                     array.ShapeText());
  }
  if (shape[0] != std::ssize(row_ids)) {
    throw InputError(
        "{}: has {} labels, and there are {} items. Give one for each (-1 for none), or a table id,label.",
        array.name(), shape[0], row_ids.size());
  }
  const std::vector<std::string> values = array.ReadStrings();
  // As in scikit-learn, -1 is "no label", but for two classes that are -1 and 1.
  const bool signs =
      std::ranges::all_of(values, [](const std::string& v) { return v == "1" || v == "-1" || v.empty(); });
  if (const Index none = std::ranges::count(values, "-1"); none > 0 && !signs) {
    progress.Note(fmt::format("{}: {} entries are -1, which means no label.", array.name(), none));
  }
  std::vector<Statement> labels;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i].empty() || (values[i] == "-1" && !signs)) continue;
    labels.push_back(Typed(row_ids[i], values[i], fmt::format("{}, entry {}", array.name(), i)));
  }
  return labels;
}

std::vector<Statement> ReadClassFolders(const Path& root, Progress& progress) {
  const Listing listing = ListImages(root, progress);
  for (const Skipped& file : listing.skipped) {
    progress.Note(fmt::format("{} is not used as an example: {}.", (root / file.id).string(), file.reason));
  }
  std::vector<Statement> labels;
  std::set<std::string> files;
  for (const ListedFile& image : listing.images) files.insert(image.id);
  const std::set<std::string> guessed = GuessedInTree(root, files, progress);
  for (const ListedFile& image : listing.images) {
    const std::size_t slash = image.id.find('/');
    if (slash != std::string::npos && !guessed.contains(image.id))
      labels.emplace_back(Typed(image.id, image.id.substr(0, slash), image.path.string())).example =
          image.path;
  }

  if (labels.empty() && guessed.empty()) {
    throw InputError(
        "{}: has no subfolder with images. Put the examples of each class in a folder named after it.",
        root.string());
  }
  return labels;
}

}  // namespace

std::vector<Statement> ReadLabels(const TableSource& source, const IdIndex& index,
                                  std::span<const std::string> row_ids, Progress& progress,
                                  EmptyLabels empty) {
  if (IsClassFolder(source.path())) return ReadClassFolders(source.path(), progress);
  InputFile file = ResultsTable(source).Open();
  if (ArrayFile::Recognises(file)) return ReadLabelVector(ArrayFile(std::move(file)), row_ids, progress);
  return ReadLabelTable(file, index, empty, progress);
}

void RequireAgreement(const Statement& first, const Statement& second) {
  if (first.label != second.label && first.table == second.table && first.table != kStored &&
      !first.label.empty() && !second.label.empty())
    throw InputError("{}: {} is labelled {}, but {} says {}. Keep one of them.", second.place,
                     Quote(second.id), Quote(second.label), first.place, Quote(first.label));
}

void LabelsByItem::Add(Index item, const Statement& label) {
  Statement& first = labels_.try_emplace(item, label).first->second;
  RequireAgreement(first, label);
  if (label.time >= first.time) first = label;
}

std::map<Index, std::string> LabelsByItem::Names() const {
  std::map<Index, std::string> names;
  for (const auto& [item, label] : labels_) {
    if (!label.IsTakenBack()) names.emplace_hint(names.end(), item, label.label);
  }
  return names;
}

std::vector<Index> PiecesMeant(const Where& where, std::span<const Where> pieces) {
  std::vector<Index> meant = CountUpTo(std::ssize(pieces));
  if (pieces.empty()) return meant;
  if (where.box && pieces[0].box) {
    const auto overlap = [&](Index i) { return pieces[i].box.value_or(Box()).IoU(*where.box); };
    const Index best = std::ranges::max(meant, {}, overlap);
    return overlap(best) >= 0.5 ? std::vector{best} : std::vector<Index>();
  }
  if (where.seconds && pieces[0].seconds) {
    constexpr double kRounding = 0.006;  // Of the seconds in a table.
    const auto start = [&](Index i) {
      return pieces[i].seconds <= *where.seconds + kRounding ? pieces[i].seconds : std::nullopt;
    };
    return {std::ranges::max(meant, {}, start)};
  }
  return meant;
}

std::optional<Index> ExampleFinder::Find(const Path& example) {
  if (!std::exchange(indexed_,
                     true)) {  // Most jobs have no examples, and a collection may have millions of files.
    for (Index i = 0; i < images_.size(); ++i) {
      if (images_.file(i) != nullptr) by_name_.emplace(images_.file(i)->filename().string(), i);
    }
  }
  std::error_code error;
  std::set<Index> candidates;
  for (const Path& path : {example, std::filesystem::canonical(example, error)}) {
    for (auto [entry, end] = by_name_.equal_range(path.filename().string()); entry != end; ++entry) {
      candidates.insert(entry->second);
    }
  }
  for (const Index i : candidates) {
    if (std::filesystem::equivalent(example, *images_.file(i), error)) return i;
  }
  const auto size = std::filesystem::file_size(example, error);
  if (error) return std::nullopt;
  for (const Index i : candidates) {
    const Path& file = *images_.file(i);
    if (std::filesystem::file_size(file, error) == size && ReadHead(file, size) == ReadHead(example, size))
      return i;
  }
  return std::nullopt;
}

bool IsClassFolder(const Path& path) {
  return std::filesystem::is_directory(path) && !std::filesystem::exists(ResultsPath(path));
}

}  // namespace fewsight
