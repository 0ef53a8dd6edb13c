// signs.csv: class,feature,sign.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/formats/table_source.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct SignsTable {
  std::vector<std::string> classes;
  Matrix signs;  // classes x features: -1, +1, or 0 where the table says nothing.
};

// A feature is written by its name in `columns`, or by its number from 0 if there are no names.
std::string FormatSigns(const SignsTable& table, std::span<const std::string> columns);
SignsTable ReadSigns(const TableSource& source, Index features, std::span<const std::string> columns,
                     Progress& progress);

}  // namespace fewsight
