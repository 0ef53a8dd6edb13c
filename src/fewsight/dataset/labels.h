// LABELS, in any of its forms.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_index.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

struct Label {
  std::string id;  // As the person wrote it.
  std::string label;
  std::string place;  // For messages: "labels.csv, line 14".
  Path example;       // The file, if the label comes from a class folder.
  Where where;
  double strength = 1;  // Of a renamed topic.
};

// Which of a table's rows without a label are read.
enum class EmptyLabels { kNone, kCorrections, kAll };  // A correction takes a guess away.

// The guess beside a label that a person emptied, which keeps it a correction.
inline constexpr const char* kRejected = "(rejected)";

// The labels in a table, in a vector, or in a folder with a subfolder for each class. Rows that only repeat
// their guess are left out. In the results of topics,
// an item gets the strongest of its topics that were renamed. If several columns could hold the id, the one
// that `index` knows is used. Entry i of a vector is about row_ids[i].
std::vector<Label> ReadLabels(const TableSource& source, const IdIndex& index,
                              std::span<const std::string> row_ids, Progress& progress,
                              EmptyLabels empty = EmptyLabels::kNone);

class LabelsByItem {
 public:
  // Returns whether the item had none. Throws if it has another label already.
  bool Add(Index item, const Label& label);
  std::map<Index, std::string> Names() const;

 private:
  std::map<Index, Label> labels_;
};

// Which of an item's crops or shots a label is about: the one at its box or second, or else all of them.
std::vector<Index> PiecesMeant(const Label& label, std::span<const Where> pieces);

struct ItemLabel {
  Index item = 0;
  Label label;
};

struct AttachedLabels {
  std::vector<ItemLabel> labels;  // In the order of their items.
  std::vector<Path> outside;
  std::set<Path> class_folders;  // Empty unless some of their examples are not in the collection.
};

// Examples that are not in the collection count as items behind its images, in the order of `outside`. A
// results.csv has no rows for those, so it brings along the class folders that its run.json names as
// "examples".
AttachedLabels AttachLabels(std::span<const TableSource> sources, const Collection& collection,
                            Progress& progress);

}  // namespace fewsight
