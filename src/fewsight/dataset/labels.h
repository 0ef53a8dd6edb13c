// LABELS, in any of its forms.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_index.h"
#include "fewsight/dataset/statement.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

// Which of a table's rows without a label are read.
enum class EmptyLabels { kNone, kCorrections, kAll };  // A correction takes a guess away.

// The labels in a table, in a vector, or in a folder with a subfolder for each class. Rows that only repeat
// their guess are left out. In the results of topics,
// an item gets the strongest of its topics that were renamed. If several columns could hold the id, the one
// that `index` knows is used. Entry i of a vector is about row_ids[i].
std::vector<Statement> ReadLabels(const TableSource& source, const IdIndex& index,
                                  std::span<const std::string> row_ids, Progress& progress,
                                  EmptyLabels empty = EmptyLabels::kNone);

// Of two labels on one thing. Throws if they are from one table, and differ.
void RequireAgreement(const Statement& first, const Statement& second);

class LabelsByItem {
 public:
  // The newest counts. Throws if one table gives two.
  void Add(Index item, const Statement& label);
  std::map<Index, std::string> Names() const;  // Without those that were taken back.

 private:
  std::map<Index, Statement> labels_;
};

// Which of an item's crops or shots a label is about: the one at its box or second, or else all of them.
std::vector<Index> PiecesMeant(const Where& where, std::span<const Where> pieces);

// Finds an example from a class folder among the images: the same file by any path, or a copy of it under the
// same name.
class ExampleFinder {
 public:
  explicit ExampleFinder(const ImageSet& images) : images_(images) {}
  std::optional<Index> Find(const Path& example);

 private:
  const ImageSet& images_;
  bool indexed_ = false;
  std::unordered_multimap<std::string, Index> by_name_;
};

bool IsClassFolder(const Path& path);

}  // namespace fewsight
