// Finding the item that a person means by what they typed in a table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fewsight/formats/table.h"

namespace fewsight {

// Throws, naming `path`, if an id occurs twice.
void RequireDifferentIds(std::span<const std::string> ids, const Path& path);

// Accepts other letter cases, accents written either way, backslashes, a path's last parts, a name without
// its extension, and a longer path that leads through the collection's folder, wherever only one item fits.
class IdIndex {
 public:
  // `ids` must outlive the index. `source` is the file or folder that they come from. If they are `numbered`,
  // they are the row numbers.
  IdIndex(std::span<const std::string> ids, Path source, bool numbered = false);

  std::optional<Index> Exact(std::string_view id) const;  // For an id that fewsight wrote.

  // Every item that fits equally well.
  std::vector<Index> Matches(std::string_view typed) const;

  // The one item that fits. Otherwise an error that starts with `place` and offers the nearest ids.
  Index Find(std::string_view typed, std::string_view place) const;

  // Of the columns that could hold the id, the one with the most known items.
  Index FindColumn(const Table& table, ColumnNames names = kIdColumn) const;

 private:
  std::span<const std::string> ids_;
  Path source_;
  bool numbered_;
  std::string folder_;  // The name of `source`, folded.
  std::unordered_map<std::string_view, Index> exact_;
  mutable std::unordered_multimap<std::string, Index> by_stem_;  // Made at the first id that is not exact.
};

}  // namespace fewsight
