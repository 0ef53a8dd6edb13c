#include "fewsight/review/review_items.h"

namespace fewsight {

std::optional<Index> ReviewItems::Find(const std::string& id, const Where& where) const {
  return Find(items.memory->index().Exact(id).value_or(-1), where);
}

std::optional<Index> ReviewItems::Find(Index item, const Where& where) const {
  const auto rows = std::ranges::equal_range(items.rows.item_of_row, item);
  const Index first = rows.begin() - items.rows.item_of_row.begin();
  if (rows.empty() || first >= size() ||
      (of_boxes ? where.seconds.has_value() : where.box && !items.where(first).box))
    return std::nullopt;
  if (items.rows.where.empty() || of_boxes) return first;
  const std::vector<Index> meant =
      PiecesMeant(where, std::span(items.rows.where).subspan(first, rows.size()));
  return meant.size() == 1 ? std::optional(first + meant[0]) : std::nullopt;
}

std::string ReviewItems::Jpeg(Index card, int side, bool around) const {
  if (!items.pipeline) return "";
  const Where where = around ? Where{.seconds = items.where(card).seconds} : items.where(card);
  return EncodeImage(items.AsExtractor().Picture(items.rows.item_of_row[card], where, side),
                     ImageFormat::kJpeg);
}

}  // namespace fewsight
