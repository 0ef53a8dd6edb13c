// INPUT, in any of its forms.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/records.h"
#include "fewsight/formats/file.h"
#include "fewsight/image/image_set.h"
#include "fewsight/math/any_matrix.h"

namespace fewsight {

// Items that are either pictures or rows of a matrix.
struct Collection {
  Path path;
  std::vector<std::string> ids;  // Different from each other.
  bool numbered = false;         // The ids are the row numbers.
  std::vector<Skipped> skipped;  // Not among the items.

  ImageSet images;

  AnyMatrix matrix;                  // Finite.
  std::vector<std::string> columns;  // Empty if the file names none.
  bool omits_zero_columns = false;

  Index size() const { return std::ssize(ids); }
  bool has_images() const { return images.size() > 0; }
  bool is_sparse() const { return matrix.sparse.rows() > 0; }
  Index width() const { return matrix.cols(); }
  std::map<std::string_view, std::string_view> SkippedById() const;  // With the reasons.

  void MakeDense();
  void MakeSparse();
};

// Lists a folder, or reads a stack or a matrix. Pictures are not decoded yet. Throws if there is no item.
Collection OpenCollection(const Path& path, Progress& progress);

// Finishes one that was filled from memory. Without ids, the items get their numbers.
void CheckAndNumber(Collection& collection);

// The error starts with `name`.
void RequireFinite(const AnyMatrix& matrix, const std::string& name);

// The id of a crop or a shot as an item of its own, as media fragments are named.
std::string FragmentId(std::string id, const Where& where);

// Where the row ids of the matrix at `path` are kept: features.ids.csv for features.npy.
Path IdsPath(const Path& path);

}  // namespace fewsight
