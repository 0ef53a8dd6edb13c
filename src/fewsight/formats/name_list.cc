#include "fewsight/formats/name_list.h"

#include <algorithm>

#include "fewsight/base/text.h"
#include "fewsight/formats/csv.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

constexpr Index kTopLines = 5;  // Where a heading may stand.

bool HasOtherColumns(std::string_view text, ColumnNames headings) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    for (const Record& row : FirstRecords({.text = text, .delimiter = delimiter})) {
      const auto is_heading = [&](const std::string& cell) { return IsNamed(cell, headings); };
      if (row.line <= kTopLines && row.cells.size() > 1 && std::ranges::any_of(row.cells, is_heading))
        return true;
    }
  }
  return false;
}

std::vector<std::string> ReadColumn(const InputFile& file, ColumnNames headings) {
  const Table table = ReadTable(file, {headings});
  const Index column = *table.Find(headings);
  std::vector<std::string> names;
  for (const Record& row : table.rows) {
    if (!row[column].empty()) names.emplace_back(row[column]);
  }
  return names;
}

}  // namespace

std::vector<std::string> ReadNameList(const TableSource& source,
                                      std::initializer_list<std::string_view> headings,
                                      std::optional<Index> expected) {
  const InputFile file = source.Open();
  const std::string text = ReadText(file);
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = Trim(TakeLine(rest));
    const std::size_t last = line.find_last_not_of(",;\t");
    if (line.empty() || (last == std::string_view::npos && !expected)) continue;
    if (last != std::string_view::npos) line = Trim(line.substr(0, last + 1));
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
      const std::vector<Record> quoted = FirstRecords({file.name(), line});
      if (quoted.size() == 1 && quoted[0].cells.size() == 1) {
        names.push_back(quoted[0].cells[0]);
        continue;
      }
    }
    names.emplace_back(line);
  }
  if (std::ssize(names) == expected) return names;
  if (HasOtherColumns(text, headings)) return ReadColumn(file, headings);
  const auto top = names.begin() + std::min(kTopLines, std::ssize(names));
  const auto heading =
      std::find_if(names.begin(), top, [&](const std::string& name) { return IsNamed(name, headings); });
  if (heading != top) names.erase(names.begin(), heading + 1);
  return names;
}

}  // namespace fewsight
