// A table with named columns, as people and spreadsheets save it.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/formats/csv.h"
#include "fewsight/formats/file.h"

namespace fewsight {

// The names that one column may have, best first, in lower case and without blanks, "_" or "-".
using ColumnNames = std::span<const std::string_view>;

inline constexpr std::string_view kIdColumn[] = {"id",       "file",      "path",    "filename", "image",
                                                 "filepath", "imagepath", "imageid", "imagename"};
inline constexpr std::string_view kLabelColumn[] = {"label", "class", "category", "classname", "labels"};

bool IsNamed(std::string_view heading, ColumnNames names);

struct Table {
  std::string name;  // Of the file, for messages.
  Record header;
  std::vector<Record> rows;

  // Every column that has one of the names, best first. Throws if two have the same name.
  std::vector<Index> FindAll(ColumnNames names) const;
  std::optional<Index> Find(ColumnNames names) const;
  std::optional<Index> Find(std::string_view column) const { return Find({&column, 1}); }

  std::string Place(const Record& row) const;  // As "labels.csv, line 14".
};

// The header is the first row that has all the `required` columns; it also decides the delimiter. Titles
// above it, blank rows and repeats of it are dropped.
// A row may have more cells than the header only if its last column is one of `open_ended`.
Table ReadTable(const InputFile& file, std::initializer_list<ColumnNames> required,
                ColumnNames open_ended = {});

}  // namespace fewsight
