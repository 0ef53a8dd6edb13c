#include "fewsight/pipeline/given_boxes.h"

#include <set>

#include "fewsight/dataset/exported_guesses.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/formats/canonical_path.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {
namespace {

// The least IoU with which a newer box is about an older one.
constexpr double kSameObject = 0.5;  // If they also have a class in common.
constexpr double kSameBox = 0.9;

std::vector<Statement> ReadOwnBoxes(const TableSource& table, bool may_be_empty, Items& items,
                                    Progress& progress) {
  IdMemory& memory = *items.memory;
  const TableSource copy = Path(Canonical(table.name()).string() + kBoxesOfSource);
  std::vector<Statement> rows;
  if (std::optional<Table> results = AsEditedResults(table)) {
    rows = FindEdits(*results, ModelKind::kDetector, progress).statements;
    memory.Locate(table, rows);
  } else {
    Boxes read = ReadBoxes(table, may_be_empty);
    MarkExportedGuesses(read, table.path(), progress);
    const std::vector<Statement> photos = FollowPictures(read, table, memory, progress);
    const PlacedAnnotations placed = PlaceAnnotations(read, table.name(), items.collection, progress);
    std::unordered_map<std::string, Milliseconds>
        times;  // A box is no newer because another of its photo has changed.
    const auto content = [](const Statement& box) {
      return fmt::format("{} {} {}", box.picture, AsResult(box).label, KeyOf(box.where));
    };
    for (const Statement& box : memory.Remembered(copy)) times.emplace(content(box), box.time);
    const std::set<std::string_view> named(read.named.begin(), read.named.end());
    for (Statement photo : photos) {
      if (photo.item < 0 || !named.contains(photo.id)) continue;
      std::tie(photo.label, photo.table) = std::pair("", 0);
      rows.push_back(photo);  // Without a box: the photo was looked at.
      for (const auto& [annotation, region] : placed.of_item[photo.item]) {
        Statement& box = rows.emplace_back(photo);
        std::tie(box.label, box.place, box.difficult, box.crowd) =
            std::tie(annotation->label, annotation->place, annotation->difficult, annotation->crowd);
        box.where.box = region.pixels;
        box.time = times.try_emplace(content(box), box.time).first->second;
        if (annotation->guessed || annotation->rejected) box.guess = box.label.empty() ? kNoClass : box.label;
      }
    }
  }
  std::vector<Statement> kept = rows;  // In case the file goes.
  for (Statement& row : kept) static_cast<Answer&>(row) = row.where.box ? AsResult(row) : row;
  memory.Remember(copy, std::move(kept));
  return rows;
}

bool IsSameObject(const Box& a, const Box& b) {
  return IsClick(a) != IsClick(b) ? a.IoU(b) > 0 : a.IoU(b) >= kSameObject;
}

bool IsAbout(const Statement& newer, const Statement& older) {
  const double overlap = newer.where.box->IoU(*older.where.box);
  if (newer.table == older.table && (newer.table != kStored || newer.time == older.time)) return false;
  if (newer.IsOpenGuess() || older.IsOpenGuess()) return IsSameObject(*newer.where.box, *older.where.box);

  const bool accepted = newer.confidence < 1 && newer.confidence && !newer.label.empty() &&
                        (newer.label == older.label || newer.guess == older.label);
  const bool redrawn = newer.table != kStored && newer.label == older.label;
  return accepted || redrawn ? IsSameObject(*newer.where.box, *older.where.box) : overlap >= kSameBox;
}

// `rows` are about one photo, oldest first.
std::optional<std::vector<Statement>> Resolve(std::span<const Statement> rows) {
  const int last_file = std::ranges::max(rows, {}, &Statement::table).table;
  bool looked_at = false;
  std::vector<Statement> boxes;
  for (const Statement& row : rows) {
    if (row.IsTakenBack() || row.where.seconds ||
        (row.table != last_file && (row.table != kStored || row.IsOpenGuess())))
      continue;
    looked_at = looked_at || !row.IsOpenGuess();
    if (!row.where.box) {
      if (row.guess == kRejected)
        std::erase_if(boxes, [&](const Statement& box) { return box.time < row.time; });
      continue;
    }
    const auto rank = [&](const Statement& box) {
      return IsAbout(row, box) ? box.where.box->IoU(*row.where.box) : 0;
    };
    const auto older = std::ranges::max_element(boxes, {}, rank);
    if (older == boxes.end() || rank(*older) == 0) {
      boxes.push_back(row);
    } else if (IsRejectedBox(row) && older->table != kStored) {
      boxes.erase(older);
    } else if (row.confidence && row.confidence < 1 && !row.label.empty() && !older->IsOpenGuess() &&
               !IsRejectedBox(*older)) {
      if (!row.IsOpenGuess())
        older->label = row.label;  // A box that a person drew fits better than a detection.
    } else if (!row.IsOpenGuess() || older->IsOpenGuess()) {
      *older = row;
    }
  }
  return looked_at ? std::optional(std::move(boxes)) : std::nullopt;
}

}  // namespace

Said GatherBoxes(std::span<const TableSource> given, const Source& source, Items& items, Progress& progress) {
  const auto read = [&](const TableSource& table) {
    return ReadOwnBoxes(table, given.size() != 1 || given[0] != table, items, progress);
  };
  return Gather(given, /*of_detector=*/true, read, source, items, progress);
}

BoxesByItem ResolveBoxes(const Said& said, Progress& progress) {
  std::vector<Statement> all = said.All();
  std::vector<std::string*> names;
  for (Statement& row : all) {
    if (row.IsOpenGuess()) names.push_back(&row.guess);
    names.push_back(&row.label);
  }
  UnifySpellings(names, progress);
  BoxesByItem photos;
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::ranges::upper_bound(first, all.end(), first->item, {}, &Statement::item);
    if (std::optional<std::vector<Statement>> boxes = Resolve({first, end}))
      photos[first->item] = std::move(*boxes);
    first = end;
  }
  return photos;
}

Answer AsResult(const Statement& box) {
  Answer result = box;
  if (IsRejectedBox(box)) return result;
  if (result.label.empty()) result.label = kNoClass;
  if (box.difficult || box.crowd) result.guess = result.label;
  if (!box.IsOpenGuess() || !result.confidence) result.confidence = 1;
  return result;
}

void OverruleDetections(std::vector<Answer>& results, const BoxesByItem& boxes) {
  std::map<std::string_view, std::vector<const Statement*>> stored;
  for (const auto& [item, own] : boxes) {
    for (const Statement& box : own) {
      if (box.table == kStored && !box.IsOpenGuess()) stored[box.id].push_back(&box);
    }
  }
  if (stored.empty()) return;
  std::vector<Answer> all;
  for (std::size_t row = 0; row < results.size(); ++row) {
    const Answer& found = results[row];
    const auto own = stored.find(found.id);
    const auto covers = [&](const Statement* box) {
      return !found.where.box || (IsSameObject(*found.where.box, *box->where.box) &&
                                  (found.label == box->label || found.label == box->guess));
    };
    if (own == stored.end() || std::ranges::none_of(own->second, covers)) all.push_back(found);
    if (own == stored.end() || (row + 1 < results.size() && results[row + 1].id == found.id)) continue;
    for (const Statement* const box : own->second) {
      if (!IsRejectedBox(*box))
        all.push_back({.id = found.id, .label = AsResult(*box).label, .confidence = 1, .where = box->where});
    }
    if (all.empty() || all.back().id != found.id) all.push_back({.id = found.id});
  }
  results = std::move(all);
}

std::vector<Answer> BoxChanges(std::span<const Statement> given, std::vector<Answer> wanted) {
  for (const Statement& box : given) {
    const Answer shown = AsResult(box);
    const auto overlap = [&](const Answer& one) {
      return one.where.box.value_or(Box()).IoU(*shown.where.box);
    };
    const auto same = std::ranges::max_element(wanted, {}, overlap);
    if (same == wanted.end() || overlap(*same) < kSameBox) {
      wanted.push_back({.id = shown.id,
                        .confidence = 1,
                        .guess = shown.label.empty() ? shown.guess : shown.label,
                        .where = shown.where});
    } else if (KeyOf(same->where) == KeyOf(shown.where) && same->label == shown.label &&
               same->guess == shown.guess) {
      wanted.erase(same);
    }
  }
  return wanted;
}

}  // namespace fewsight
