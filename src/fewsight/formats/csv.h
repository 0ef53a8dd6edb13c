// Records of delimited text, in and out.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

struct CsvText {
  std::string_view name;  // Of the file, for messages.
  std::string_view text;
  char delimiter = ',';
  Index first_line = 1;
};

using CsvCells = std::span<const std::string_view>;

// Calls visit(line, cells) for each record with a cell that is not blank, until it returns false. Cells are
// trimmed, the apostrophe of AppendCsvRow is removed, and empty cells at the end are dropped.
void ForEachRecord(const CsvText& csv, const std::function<bool(Index, CsvCells)>& visit);

struct Record {
  Index line = 0;
  std::vector<std::string> cells;

  // Cells past the end are empty.
  std::string_view operator[](Index column) const {
    return column < std::ssize(cells) ? std::string_view(cells[column]) : std::string_view();
  }
};

// The first records, enough to find the delimiter and the header. It stops at bad quoting without an error.
std::vector<Record> FirstRecords(const CsvText& csv);

// A cell that a spreadsheet would run as a formula gets a leading apostrophe.
void AppendCsvRow(std::string& csv, CsvCells cells);
inline void AppendCsvRow(std::string& csv, std::initializer_list<std::string_view> cells) {
  AppendCsvRow(csv, CsvCells(cells));
}

// What goes before a table in a file: a byte-order mark unless it is ASCII. Excel needs that to read UTF-8.
std::string_view MarkFor(std::string_view csv);

}  // namespace fewsight
