#include "fewsight/dataset/spellings.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

bool IsCode(std::string_view name) {
  const auto letters = std::ranges::count_if(name, [](char c) { return (c & 0xC0) != 0x80; });
  return letters <= 2 || std::ranges::adjacent_find(
                             name, [](char a, char b) { return IsLower(a) && IsUpper(b); }) != name.end();
}

}  // namespace

void UnifySpellings(std::span<std::string* const> names, Progress& progress) {
  std::unordered_map<std::string, Index> counts;
  for (const std::string* name : names) ++counts[*name];
  std::map<std::string, std::vector<std::string>> alike;
  for (const auto& [name, count] : counts) alike[FoldCase(name)].push_back(name);

  std::unordered_map<std::string, std::string> rewritten;
  for (auto& [folded, forms] : alike) {
    std::ranges::sort(forms, std::greater(),
                      [&](const std::string& form) { return std::pair(counts[form], form); });
    const bool codes = std::ranges::any_of(forms, IsCode);
    for (const std::string& form : forms) {
      const std::string& usual = codes ? *std::ranges::find(forms, Compose(form), Compose) : forms[0];
      if (usual == form) continue;
      rewritten.emplace(form, usual);
      progress.Note(fmt::format("{} is taken for the class {}.", Quote(form), Quote(usual)));
    }
  }
  for (std::string* name : names) {
    if (const auto found = rewritten.find(*name); found != rewritten.end()) *name = found->second;
  }
}

}  // namespace fewsight
