// LABELS, in any of its forms.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/io/collection.h"
#include "fewsight/io/id_index.h"

namespace fewsight {

struct Label {
  std::string id;  // As the person wrote it.
  std::string label;
  std::string place;  // For messages: "labels.csv, line 14".
  Path example;       // The file, if the label comes from a class folder.
};

// The labels in a table, in a vector, or in a folder with a subfolder for each class. Empty labels, and rows
// that only repeat their guess, are left out. If several columns could hold the id, the one that `index`
// knows is used. Entry i of a vector is about row_ids[i].
std::vector<Label> ReadLabels(const Path& path, const IdIndex& index, std::span<const std::string> row_ids,
                              Progress& progress);

class LabelsByItem {
 public:
  // Throws if the item has another label already.
  void Add(Index item, const Label& label);
  std::map<Index, std::string> Names() const;

 private:
  std::map<Index, Label> labels_;
};

// The label of each labelled item, by its position. Examples that are not in the collection are added to its
// images, behind the items and without an id.
std::map<Index, std::string> AttachLabels(std::span<const Path> paths, Collection& collection,
                                          Progress& progress);

}  // namespace fewsight
