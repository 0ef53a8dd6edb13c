#include "fewsight/dataset/labels.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/folder.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/dataset/topic_names.h"
#include "fewsight/formats/array_file.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

// Of each item, crop or shot. The rows may have been sorted since.
void KeepStrongest(std::vector<Label>& labels) {
  std::ranges::stable_sort(labels, std::greater(), &Label::strength);
  std::unordered_map<std::string, std::vector<Where>> seen;
  std::erase_if(labels, [&](const Label& label) {
    std::vector<Where>& pieces = seen[label.id];
    pieces.push_back(label.where);
    return std::ranges::count(pieces, label.where) > 1;
  });
}

std::vector<Label> ReadLabelTable(const InputFile& file, const IdIndex& index, EmptyLabels empty) {
  const Table table = ReadTable(file, {kIdColumn, kLabelColumn});
  const Index label = *table.Find(kLabelColumn);
  const std::optional<Index> guess = table.Find("guess");
  const Index id = index.FindColumn(table);
  const WhereColumns where(table);
  // Find and replace renames a topic in both columns, and an item may have several topics.
  const std::optional<ModelKind> kind = ReadRunRecord(file.path()).kind;
  const bool topics =
      guess && (kind ? kind == ModelKind::kTopics : std::ranges::any_of(table.rows, [&](const Record& row) {
        return IsTopicName(row[*guess]);
      }));

  std::vector<Label> labels;
  for (const Record& row : table.rows) {
    if (row[label].empty() &&
        (empty == EmptyLabels::kNone || (empty == EmptyLabels::kCorrections && !guess) || row[id].empty()))
      continue;
    if (guess && row[*guess] == row[label] && (!topics || IsTopicName(row[label]) || row[label].empty()))
      continue;
    if (row[id].empty()) {
      throw InputError("{}: the label {} has no id. Fill it in, or remove the row.", table.Place(row),
                       Quote(row[label]));
    }
    labels.push_back({std::string(row[id]), std::string(row[label]), table.Place(row), {}, where.Read(row)});
    if (const std::optional<Index> column = topics ? table.Find("confidence") : std::nullopt)
      labels.back().strength = ParseTypedNumber(row[*column]).value_or(1);
  }
  if (topics) KeepStrongest(labels);
  return labels;
}

std::vector<Label> ReadLabelVector(const ArrayFile& array, std::span<const std::string> row_ids,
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
  std::vector<Label> labels;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i].empty() || (values[i] == "-1" && !signs)) continue;
    labels.push_back({row_ids[i], values[i], fmt::format("{}, entry {}", array.name(), i)});
  }
  return labels;
}

std::vector<Label> ReadClassFolders(const Path& root, Progress& progress) {
  const Listing listing = ListImages(root, progress);
  for (const Skipped& file : listing.skipped) {
    progress.Note(fmt::format("{} is not used as an example: {}.", (root / file.id).string(), file.reason));
  }
  std::vector<Label> labels;
  for (const ListedFile& image : listing.images) {
    const std::size_t slash = image.id.find('/');
    if (slash != std::string::npos)
      labels.push_back({image.id, image.id.substr(0, slash), image.path.string(), image.path});
  }
  if (labels.empty()) {
    throw InputError(
        "{}: has no subfolder with images. Put the examples of each class in a folder named after it.",
        root.string());
  }
  return labels;
}

// Finds an example among the images: the same file by any path, or a copy of it under the same name.
class ExampleFinder {
 public:
  explicit ExampleFinder(const ImageSet& images) : images_(images) {}

  std::optional<Index> Find(const Path& example) {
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

 private:
  const ImageSet& images_;
  bool indexed_ = false;
  std::unordered_multimap<std::string, Index> by_name_;
};

bool IsClassFolder(const Path& path) {
  return std::filesystem::is_directory(path) && !std::filesystem::exists(ResultsPath(path));
}

}  // namespace

std::vector<Label> ReadLabels(const TableSource& source, const IdIndex& index,
                              std::span<const std::string> row_ids, Progress& progress, EmptyLabels empty) {
  if (IsClassFolder(source.path())) return ReadClassFolders(source.path(), progress);
  InputFile file = ResultsTable(source).Open();
  if (ArrayFile::Recognises(file)) return ReadLabelVector(ArrayFile(std::move(file)), row_ids, progress);
  return ReadLabelTable(file, index, empty);
}

bool LabelsByItem::Add(Index item, const Label& label) {
  const auto [entry, fresh] = labels_.try_emplace(item, label);
  const Label& first = entry->second;
  if (first.label != label.label) {
    throw InputError("{}: {} is labelled {}, but {} says {}. Keep one of them.", label.place, Quote(label.id),
                     Quote(label.label), first.place, Quote(first.label));
  }
  return fresh;
}

std::map<Index, std::string> LabelsByItem::Names() const {
  std::map<Index, std::string> names;
  for (const auto& [item, label] : labels_) names.emplace_hint(names.end(), item, label.label);
  return names;
}

std::vector<Index> PiecesMeant(const Label& label, std::span<const Where> pieces) {
  std::vector<Index> meant = CountUpTo(std::ssize(pieces));
  if (pieces.empty()) return meant;
  if (label.where.box && pieces[0].box) {
    const auto overlap = [&](Index i) { return pieces[i].box.value_or(Box()).IoU(*label.where.box); };
    const Index best = std::ranges::max(meant, {}, overlap);
    return overlap(best) >= 0.5 ? std::vector{best} : std::vector<Index>();
  }
  if (label.where.seconds && pieces[0].seconds) {
    constexpr double kRounding = 0.006;  // Of the seconds in a table.
    const auto start = [&](Index i) {
      return pieces[i].seconds <= *label.where.seconds + kRounding ? pieces[i].seconds : std::nullopt;
    };
    return {std::ranges::max(meant, {}, start)};
  }
  return meant;
}

AttachedLabels AttachLabels(std::span<const TableSource> sources, const Collection& collection,
                            Progress& progress) {
  const IdIndex index(collection.ids, collection.path, collection.numbered);
  ExampleFinder finder(collection.images);
  AttachedLabels attached;
  std::vector<Label> labels;
  std::set<Path> inherited;
  for (const TableSource& source : sources) {
    const Path path = source.path();
    std::ranges::move(ReadLabels(source, index, collection.ids, progress), std::back_inserter(labels));
    if (IsClassFolder(path)) {
      attached.class_folders.insert(std::filesystem::weakly_canonical(path));
    } else {
      for (const TableSource& folder : ReadRunRecord(ResultsPath(path)).Inputs("examples"))
        inherited.insert(folder.path());
    }
  }
  for (const Path& folder : inherited) {
    if (!collection.has_images() || !attached.class_folders.insert(folder).second) continue;
    if (!std::filesystem::is_directory(folder)) {
      throw InputError(
          "{}: is gone, and the results given as labels were learnt from its examples. Put it back, or give "
          "a copy of results.csv in another folder.",
          folder.string());
    }
    std::ranges::copy_if(ReadClassFolders(folder, progress), std::back_inserter(labels),
                         [&](const Label& label) { return !finder.Find(label.example); });
  }
  std::vector<std::string*> names;
  for (Label& label : labels) names.push_back(&label.label);
  UnifySpellings(names, progress);

  const std::map<std::string_view, std::string_view> skipped = collection.SkippedById();
  const auto locate = [&](const Label& label) {
    if (label.example.empty() || !collection.has_images()) {
      if (!skipped.contains(label.id)) return index.Find(label.id, label.place);
      throw InputError("{}: {} cannot be used: {}. Do that, or remove the row.", label.place, Quote(label.id),
                       skipped.at(label.id));
    }
    if (const std::optional<Index> item = finder.Find(label.example)) return *item;
    attached.outside.push_back(label.example);
    return collection.images.size() + std::ssize(attached.outside) - 1;
  };
  LabelsByItem whole;
  for (Label& label : labels) {
    const Index item = locate(label);
    if (label.where.box || label.where.seconds || whole.Add(item, label))
      attached.labels.push_back({item, std::move(label)});
  }
  std::ranges::stable_sort(attached.labels, {}, &ItemLabel::item);
  if (attached.outside.empty() && collection.images.size() <= collection.size())
    attached.class_folders.clear();
  return attached;
}

}  // namespace fewsight
