#include "fewsight/review/review_items.h"

namespace fewsight {

void ReviewItems::SetItems(Items loaded) {
  items = std::move(loaded);
  index_.emplace(items.collection.ids, items.collection.path, items.collection.numbered);
}

std::optional<Index> ReviewItems::FindItem(const std::string& id) const {
  const std::vector<Index> matches = index_->Matches(id);
  return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

std::optional<Index> ReviewItems::Find(const std::string& id, const Where& where) const {
  const std::optional<Index> item = FindItem(id);
  if (!item) return std::nullopt;
  const auto rows = std::ranges::equal_range(items.rows.item_of_row, *item);
  const Index first = rows.begin() - items.rows.item_of_row.begin();
  if (rows.empty() || (of_boxes && where.seconds)) return std::nullopt;
  if (items.rows.where.empty() || of_boxes) return first;
  const std::vector<Index> meant =
      PiecesMeant({.where = where}, std::span(items.rows.where).subspan(first, rows.size()));
  return meant.size() == 1 ? std::optional(first + meant[0]) : std::nullopt;
}

std::string ReviewItems::Jpeg(Index card, int side, bool around) const {
  if (!items.pipeline) return "";
  const Where where = around ? Where{.seconds = items.where(card).seconds} : items.where(card);
  return EncodeImage(items.AsExtractor().Picture(items.rows.item_of_row[card], where, side),
                     ImageFormat::kJpeg);
}

}  // namespace fewsight
