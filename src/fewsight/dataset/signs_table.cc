#include "fewsight/dataset/signs_table.h"

#include <map>
#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

constexpr std::string_view kFeatureColumn[] = {"feature"};
constexpr std::string_view kSignColumn[] = {"sign"};
constexpr std::string_view kClassColumn[] = {"class", "label", "category"};

std::optional<float> ParseSign(std::string_view cell) {
  if (cell == "+") return 1;
  if (cell == "-" || cell == "\u2212" || cell == "\u22121") return -1;
  const double value = cell.empty() ? 0 : ParseNumber(cell).value_or(2);
  return value == 1 || value == -1 || value == 0 ? std::optional(static_cast<float>(value)) : std::nullopt;
}

}  // namespace

std::string FormatSigns(const SignsTable& table, std::span<const std::string> columns) {
  std::string csv = "class,feature,sign\n";
  for (Index c = 0; c < table.signs.rows(); ++c) {
    for (Index j = 0; j < table.signs.cols(); ++j) {
      if (table.signs(c, j) == 0) continue;
      AppendCsvRow(csv, {table.classes[c], columns.empty() ? std::to_string(j) : columns[j],
                         table.signs(c, j) > 0 ? "1" : "-1"});
    }
  }
  return csv;
}

SignsTable ReadSigns(const TableSource& source, Index features, std::span<const std::string> columns,
                     Progress& progress) {
  Table table = ReadTable(source.Open(), {kClassColumn, kFeatureColumn, kSignColumn});
  const Index class_cell = *table.Find(kClassColumn);
  const Index feature_cell = *table.Find(kFeatureColumn);
  const Index sign_cell = *table.Find(kSignColumn);
  std::vector<std::string*> names;
  for (Record& row : table.rows) {
    if (row[class_cell].empty()) throw InputError("{}: the class is empty. Fill it in.", table.Place(row));
    names.push_back(&row.cells[class_cell]);
  }
  UnifySpellings(names, progress);
  std::unordered_map<std::string, Index> by_name;
  for (Index j = 0; j < std::ssize(columns); ++j) by_name.emplace(columns[j], j);
  for (Index j = 0; j < std::ssize(columns); ++j) by_name.emplace(Fold(columns[j]), j);

  const auto find_feature = [&](const Record& row) {
    const std::string name(row[feature_cell]);
    for (const std::string& key : {name, Fold(name)}) {
      if (const auto found = by_name.find(key); found != by_name.end()) return found->second;
    }
    if (const Index number = ParseCount(name).value_or(features); number < features) return number;
    throw InputError(
        "{}: there is no feature {}. Use {}a number from 0 to {}, and the --features that the signs were "
        "made with.",
        table.Place(row), Quote(name), columns.empty() ? "" : "a name like " + Quote(columns[0]) + " or ",
        features - 1);
  };

  std::map<std::string, std::map<Index, float>, decltype(&NaturalLess)> by_class(NaturalLess);
  for (const Record& row : table.rows) {
    const std::optional<float> sign = ParseSign(row[sign_cell]);
    if (!sign)
      throw InputError("{}: the sign is {}. Write 1 or -1.", table.Place(row), Quote(row[sign_cell]));
    if (*sign == 0) continue;
    if (by_class[std::string(row[class_cell])].try_emplace(find_feature(row), *sign).first->second != *sign) {
      throw InputError("{}: an earlier row gives this class and feature the other sign. Keep one.",
                       table.Place(row));
    }
  }
  SignsTable result{.signs = Matrix(std::ssize(by_class), features)};
  for (const auto& [name, signs] : by_class) {
    for (const auto& [feature, sign] : signs) result.signs(std::ssize(result.classes), feature) = sign;
    result.classes.push_back(name);
  }
  return result;
}

}  // namespace fewsight
