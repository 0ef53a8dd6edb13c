// TAGS, in any of its forms.
#pragma once

#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/dataset/collection.h"
#include "fewsight/dataset/id_index.h"
#include "fewsight/formats/table_source.h"

namespace fewsight {

struct TagList {
  std::string id;     // Of a photo or a bag, as written. It may come again.
  std::string place;  // For messages.
  std::vector<std::string> tags;
};

// From a table with tags between semicolons, with one tag a row, or with captions. `names` is a list of the
// only tags to look for; captions need it. If several columns could hold the id, the one that `index` knows
// is used.
std::vector<TagList> ReadTags(const TableSource& source, const TableSource& names, const IdIndex& index,
                              Progress& progress);

// From the photos' own metadata. A photo that has none is left out, and a broken sidecar is skipped with a
// note.
std::vector<TagList> ReadEmbeddedTags(const Collection& collection, const TableSource& names,
                                      Progress& progress);

}  // namespace fewsight
