// A list with a name on each line, such as a vocabulary.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/formats/table_source.h"

namespace fewsight {

// Blank lines are dropped, and so are a spreadsheet's quotes and empty cells. A line among the first few that
// is one of the `headings` is dropped with all above it, unless the list has the `expected` length with them.
// Of a table, the column with such a heading is the list.
std::vector<std::string> ReadNameList(const TableSource& source,
                                      std::initializer_list<std::string_view> headings,
                                      std::optional<Index> expected);

}  // namespace fewsight
