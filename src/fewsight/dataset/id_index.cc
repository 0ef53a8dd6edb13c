#include "fewsight/dataset/id_index.h"

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

// Starts with "/", so that a suffix of it is made of whole parts.
std::string Plain(std::string_view id) {
  std::string plain = fmt::format("/{}", Fold(Trim(id)));
  std::ranges::replace(plain, '\\', '/');
  return Path(plain).lexically_normal().string();
}

std::string Stem(const std::string& plain) { return Path(plain).stem().string(); }

}  // namespace

void RequireDifferentIds(std::span<const std::string> ids, const Path& path) {
  std::unordered_map<std::string_view, Index> rows(ids.size());
  for (Index row = 0; row < std::ssize(ids); ++row) {
    if (const auto [first, fresh] = rows.emplace(ids[row], row); !fresh) {
      throw InputError("{}: items {} and {} both have the id {}. Give each its own.", path.string(),
                       first->second + 1, row + 1, Quote(ids[row]));
    }
  }
}

IdIndex::IdIndex(std::span<const std::string> ids, Path source, bool numbered)
    : ids_(ids),
      source_(std::move(source)),
      numbered_(numbered),
      folder_(Plain(
          (std::filesystem::absolute(source_) / "").lexically_normal().parent_path().filename().string())) {
  if (numbered) return;
  exact_.reserve(ids.size());
  for (Index i = 0; i < std::ssize(ids); ++i) exact_.emplace(ids[i], i);
}

std::optional<Index> IdIndex::Exact(std::string_view id) const {
  if (numbered_) return ParseCount(id) < std::ssize(ids_) ? ParseCount(id) : std::nullopt;
  const auto found = exact_.find(id);
  return found == exact_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Index> IdIndex::Matches(std::string_view typed) const {
  if (const std::optional<Index> item = Exact(typed)) return {*item};
  if (numbered_) return {};
  if (by_stem_.empty()) {
    for (Index i = 0; i < std::ssize(ids_); ++i) by_stem_.emplace(Stem(Plain(ids_[i])), i);
  }

  const std::string plain = Plain(typed);
  std::vector<Index> by_rank[4];
  for (const std::string& stem : {Stem(plain), Path(plain).filename().string()}) {
    for (auto [entry, end] = by_stem_.equal_range(stem); entry != end; ++entry) {
      const std::string id = Plain(ids_[entry->second]);
      const bool fits[] = {id == plain, plain.ends_with(folder_ + id), id.ends_with(plain),
                           Path(id).replace_extension().string().ends_with(plain)};
      const auto* const best = std::ranges::find(fits, true);
      if (best != std::end(fits)) by_rank[best - fits].push_back(entry->second);
    }
  }
  for (std::vector<Index>& matches : by_rank) {
    std::ranges::sort(matches);
    matches.erase(std::ranges::unique(matches).begin(), matches.end());
    if (!matches.empty()) return matches;
  }
  return {};
}

Index IdIndex::FindColumn(const Table& table, ColumnNames names) const {
  const std::vector<Index> candidates = table.FindAll(names);
  const auto known = [&](Index column) {
    return std::ranges::count_if(table.rows,
                                 [&](const Record& row) { return !Matches(row[column]).empty(); });
  };
  return candidates.size() == 1 ? candidates[0] : std::ranges::max(candidates, {}, known);
}

Index IdIndex::Find(std::string_view typed, std::string_view place) const {
  const std::vector<Index> matches = Matches(typed);
  if (matches.size() == 1) return matches[0];
  if (matches.size() > 1) {
    throw InputError("{}: {} fits {} items in {}, such as {} and {}. Write its whole id.", place,
                     Quote(typed), matches.size(), source_.string(), Quote(ids_[matches[0]]),
                     Quote(ids_[matches[1]]));
  }
  std::string hint = fmt::format("Its ids are like {}. Correct or remove the row.", Quote(ids_[0]));
  if (numbered_) {
    hint = fmt::format("Its ids are the row numbers from 0 to {}.", ids_.size() - 1);
  } else if (const auto alike = by_stem_.find(Stem(Plain(typed))); alike != by_stem_.end()) {
    hint = fmt::format("Did you mean {}?", Quote(ids_[alike->second]));
  }
  throw InputError("{}: no item {} in {}. {}", place, Quote(typed), source_.string(), hint);
}

}  // namespace fewsight
