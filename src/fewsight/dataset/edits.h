// What a person changed in a table of results. A guess that was left as it is never becomes a label.
#pragma once

#include "fewsight/base/kinds.h"
#include "fewsight/base/progress.h"
#include "fewsight/dataset/statement.h"

namespace fewsight {

struct Edits {
  std::vector<Statement> statements;  // Without pictures and times.
  Renames renames;
};

// `written` are the rows as the job wrote them. Throws if a spreadsheet has damaged the table.
Edits FindEdits(const Table& table, std::span<const Answer> written, ModelKind kind, Progress& progress);

// The rows whose id, guess or confidence is not as in `written`. The table was made from the version with the
// fewest.
Index CountStrangeRows(const Table& table, std::span<const Answer> written);

// For a copy of which the original is not known: by its guess column alone. Labels that were given count too.
Edits FindEdits(const Table& table, ModelKind kind, Progress& progress);

}  // namespace fewsight
