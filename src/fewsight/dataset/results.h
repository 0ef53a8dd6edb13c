// results.csv and skipped.csv.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/formats/table.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

// Columns for boxes and seconds come only if a row has them. `ids_only` leaves out the answers themselves.
// more(row, csv) may add cells to the `row` that ends `csv`; the header is row -1.
std::string FormatAnswers(std::span<const Answer> answers, bool ids_only = false,
                          const std::function<void(Index, std::string&)>& more = {});
std::string FormatSkipped(std::span<const Skipped> skipped);

// An output folder stands for its results.csv; any other path for itself.
Path ResultsPath(const Path& path);
TableSource ResultsTable(const TableSource& source);

// Any table with ids and labels. Without a guess column, every label counts as the model's answer.
std::vector<Answer> ReadAnswers(const Path& path);
std::vector<Answer> ReadAnswers(const Table& table);  // One for each of its rows.

}  // namespace fewsight
