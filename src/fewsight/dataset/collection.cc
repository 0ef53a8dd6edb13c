#include "fewsight/dataset/collection.h"

#include <algorithm>
#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/folder.h"
#include "fewsight/dataset/id_index.h"
#include "fewsight/formats/feature_matrix.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

Index CountRows(const Collection& collection) {
  return std::max(collection.matrix.rows(), collection.images.size());
}

std::vector<std::string> ReadIds(const Path& path, Index rows) {
  const Table table = ReadTable(InputFile(path), {kIdColumn});
  if (std::ssize(table.rows) != rows) {
    throw InputError(
        "{}: has {} ids, and the array beside it has {} rows. Write both again, or remove this file.",
        table.name, table.rows.size(), rows);
  }
  const Index column = *table.Find(kIdColumn);
  const WhereColumns columns(table);
  std::vector<std::string> ids;
  for (const Record& row : table.rows) {
    if (row[column].empty()) throw InputError("{}: the id is empty. Give every row one.", table.Place(row));
    ids.push_back(FragmentId(std::string(row[column]), columns.Read(row)));
  }
  return ids;
}

bool LooksLikeLibsvm(std::string_view head) {
  std::string_view line;
  while (!head.empty() && (line.empty() || line.starts_with('#'))) line = Trim(TakeLine(head));
  TakeWord(line);
  const std::string_view pair = TakeWord(line);
  return pair.starts_with("qid:") ||
         (pair.find(':') != std::string_view::npos && ParseCount(pair.substr(0, pair.find(':'))));
}

FeatureMatrix ReadTextMatrix(const InputFile& file, const std::string& extension, Progress& progress) {
  if (extension == ".csv" || extension == ".tsv" || extension.starts_with(".xls") || extension == ".ods")
    return ReadDelimitedMatrix(file, progress);
  const std::string head = file.Head(1 << 12);
  if (extension == ".mtx" || Lower(head).starts_with("%%matrixmarket")) return ReadMatrixMarket(file);
  if (extension == ".libsvm" || extension == ".svm" || LooksLikeLibsvm(head)) return ReadLibsvm(file);
  if (extension == ".txt" || extension == ".tab") return ReadDelimitedMatrix(file, progress);
  throw InputError(
      "{}: is not an INPUT that can be read. Give a folder, an image, a stack (IDX, .npy) or a matrix "
      "(.npy, .csv, .tsv, Matrix Market, LIBSVM).",
      file.name());
}

void ReadRows(Collection& collection, Progress& progress) {
  const Path& path = collection.path;
  progress.Begin("Reading " + path.filename().string(), 0);
  InputFile file(path);
  if (ArrayFile::Recognises(file) || Extension(path) == ".npy") {
    ArrayFile array(std::move(file));
    if (array.shape().size() == 2) {
      collection.matrix.dense = array.ReadMatrix();
    } else {
      collection.images.Add(std::move(array));
    }
  } else {
    FeatureMatrix read = ReadTextMatrix(file, Extension(path), progress);
    collection.matrix = std::move(read.values);

    collection.ids = std::move(read.ids);
    collection.columns = std::move(read.columns);
    collection.omits_zero_columns = read.omits_zero_columns;
  }
  if (collection.ids.empty() && std::filesystem::exists(IdsPath(path)))
    collection.ids = ReadIds(IdsPath(path), CountRows(collection));
  CheckAndNumber(collection);
}

}  // namespace

void RequireFinite(const AnyMatrix& matrix, const std::string& name) {
  const auto& [dense, sparse] = matrix;
  constexpr float kLargest = 1e15F;  // Squares and their sums must stay finite too.
  const std::span<const float> all = matrix.values();
  const auto fine = [](float value) { return std::abs(value) < kLargest; };
  const auto firsts = ParallelMap(std::ssize(all), 1 << 18, [&](Index begin, Index end) {
    const std::span values = all.subspan(begin, end - begin);
    if (std::ranges::count_if(values, fine) == end - begin) return Index{-1};
    return begin + (std::ranges::find_if_not(values, fine) - values.begin());
  });
  for (const Index at : firsts) {
    if (at < 0) continue;
    const auto [row, column] =
        sparse.rows() > 0
            ? std::pair<Index, Index>(std::ranges::upper_bound(sparse.starts, at) - sparse.starts.begin() - 1,
                                      sparse.columns[at])
            : std::pair(at / dense.cols(), at % dense.cols());
    throw InputError(
        "{}, row {}, column {} (from 0): the value is {}. Values must be finite and below {:g} in size; "
        "replace it or remove the row.",
        name, row, column, all[at], kLargest);
  }
}

void CheckAndNumber(Collection& collection) {
  const Index rows = CountRows(collection);
  if (rows > limits::kItems || collection.width() > limits::kColumns) {
    throw InputError("{}: is past the limits of {} rows and {} columns. Work on a part of it.",
                     collection.path.string(), limits::kItems, limits::kColumns);
  }
  RequireFinite(collection.matrix, collection.path.string());
  RequireDifferentIds(collection.ids, collection.path);
  if (!collection.ids.empty()) return;
  RequireMemory(200.0 * static_cast<double>(rows),
                fmt::format("{}, with {} rows,", collection.path.string(), rows));
  collection.ids.reserve(rows);
  for (Index row = 0; row < rows; ++row) collection.ids.push_back(std::to_string(row));
  collection.numbered = true;
}

std::string FragmentId(std::string id, const Where& where) {
  const auto rounded = [](double value) { return std::round(100 * value) / 100; };  // As in a table.
  if (const std::optional<Box>& box = where.box)
    id += fmt::format("#xywh={},{},{},{}", rounded(box->x), rounded(box->y), rounded(box->width),
                      rounded(box->height));
  if (where.seconds) id += fmt::format("#t={}", rounded(*where.seconds));
  return id;
}

void Collection::MakeDense() {
  if (!is_sparse()) return;
  RequireMemory(4.0 * static_cast<double>(size()) * static_cast<double>(width()),
                fmt::format("{}, as a dense matrix of {} x {},", path.string(), size(), width()));
  matrix = {.dense = ToDense(matrix.sparse)};
}

void Collection::MakeSparse() {
  if (!is_sparse()) matrix = {.sparse = ToSparse(matrix.dense)};
}

std::map<std::string_view, std::string_view> Collection::SkippedById() const {
  std::map<std::string_view, std::string_view> reasons;
  for (const auto& [id, reason] : skipped) reasons.emplace(id, reason);
  return reasons;
}

Collection OpenCollection(const Path& path, Progress& progress) {
  Collection collection{.path = path};
  if (!std::filesystem::exists(path))
    throw InputError("{}: there is no such file or folder. Check the path.", path.string());
  Listing listing = ListImages(path, progress);
  if (!std::filesystem::is_directory(path) && listing.others > 0) {
    ReadRows(collection, progress);
    return collection;
  }
  if (listing.images.empty()) {
    if (listing.skipped.empty())
      throw InputError("{}: holds no images. Give the folder that has them.", path.string());
    throw InputError("{}: holds no image that can be read. {}: {}.", path.string(), listing.skipped[0].id,
                     listing.skipped[0].reason);
  }
  for (ListedFile& image : listing.images) {
    collection.ids.push_back(std::move(image.id));
    collection.images.Add(std::move(image.path));
  }
  RequireDifferentIds(collection.ids, path);
  collection.skipped = std::move(listing.skipped);
  return collection;
}

Path IdsPath(const Path& path) { return Path(path).replace_extension(".ids.csv"); }

}  // namespace fewsight
