#include "fewsight/formats/table.h"

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

bool HasColumns(const Record& row, std::initializer_list<ColumnNames> required) {
  return std::ranges::all_of(required, [&](ColumnNames names) {
    return std::ranges::any_of(row.cells, [&](const std::string& cell) { return IsNamed(cell, names); });
  });
}

Table ReadBelow(const CsvText& csv, Record header, ColumnNames open_ended) {
  Table table{.name = std::string(csv.name), .header = std::move(header)};
  ForEachRecord(csv, [&](Index line, CsvCells cells) {
    if (line <= table.header.line || std::ranges::equal(cells, table.header.cells)) return true;
    if (cells.size() > table.header.cells.size() && !IsNamed(table.header.cells.back(), open_ended)) {
      throw InputError(
          "{}, line {}: has {} cells, and the header has {}. Name the extra column, or put text that holds "
          "{} in quotes.",
          csv.name, line, cells.size(), table.header.cells.size(), Quote({&csv.delimiter, 1}));
    }
    table.rows.push_back({line, {cells.begin(), cells.end()}});
    return true;
  });
  return table;
}

}  // namespace

bool IsNamed(std::string_view heading, ColumnNames names) {
  std::string plain = Lower(heading);
  std::erase_if(plain, [](char c) { return std::string_view(" _-#\n").find(c) != std::string_view::npos; });
  return std::ranges::find(names, plain) != names.end();
}

std::vector<Index> Table::FindAll(ColumnNames names) const {
  std::vector<Index> columns;
  for (const std::string_view& wanted : names) {
    const std::size_t before = columns.size();
    for (Index column = 0; column < std::ssize(header.cells); ++column) {
      if (IsNamed(header[column], {&wanted, 1})) columns.push_back(column);
    }
    if (columns.size() > before + 1) {
      throw InputError("{}: two columns are named {}. Rename or remove one.", Place(header), Quote(wanted));
    }
  }
  return columns;
}

std::optional<Index> Table::Find(ColumnNames names) const {
  const std::vector<Index> columns = FindAll(names);
  return columns.empty() ? std::nullopt : std::optional(columns[0]);
}

std::string Table::Place(const Record& row) const { return fmt::format("{}, line {}", name, row.line); }

Table ReadTable(const InputFile& file, std::initializer_list<ColumnNames> required, ColumnNames open_ended) {
  const std::string text = ReadText(file);
  CsvText csv{.name = file.name(), .text = text};
  std::optional<Record> header;
  for (const char delimiter : {',', ';', '\t', '|'}) {
    for (Record& row : FirstRecords({.name = file.name(), .text = text, .delimiter = delimiter})) {
      if (!HasColumns(row, required)) continue;
      if (!header || row.cells.size() > header->cells.size()) {
        header = std::move(row);
        csv.delimiter = delimiter;
      }
      break;
    }
  }
  if (header) return ReadBelow(csv, std::move(*header), open_ended);

  std::string wanted;
  for (const ColumnNames names : required) wanted += fmt::format("{}{}", wanted.empty() ? "" : ",", names[0]);
  std::string_view rest = Trim(text);
  if (rest.empty())
    throw InputError("{}: is empty. It needs the header {} and rows below it.", file.name(), wanted);
  throw InputError(
      "{}: no header row names the columns {}; the file starts with {}. Add that header or rename the "
      "columns.",
      file.name(), wanted, Quote(TakeLine(rest)));
}

}  // namespace fewsight
