#include "fewsight/dataset/captions.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "fewsight/base/text.h"

namespace fewsight {
namespace {

struct Word {
  std::string plain;
  bool capital = false;
  bool opens = false;  // Whether anything but blanks stands between it and the word before.
};

// In Chinese and Japanese, which have no blanks, each sign is a word.
std::vector<Word> SplitWords(std::string_view text) {
  std::vector<Word> words;
  bool inside = false;
  bool opens = true;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const Index length = std::max<Index>(
        1,
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point));
    const utf8proc_category_t category = utf8proc_category(point);
    const bool letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO &&
                        point != 0x2BC;  // An apostrophe.
    const bool sign = point >= 0x3040 && point < 0xA000;
    if (letter && (!inside || sign))
      words.push_back({"", utf8proc_isupper(point) != 0, std::exchange(opens, false)});
    if (letter) words.back().plain += text.substr(0, length);
    opens |= !letter && category != UTF8PROC_CATEGORY_ZS;
    inside = letter && !sign;
    text.remove_prefix(length);
  }
  for (Word& word : words) word.plain = Unaccent(word.plain);
  return words;
}

std::string Join(std::span<const Word> words) {
  std::string key;
  for (const Word& word : words) key += (key.empty() ? "" : " ") + word.plain;
  return key;
}

bool IsOneOf(std::string_view word, std::string_view list) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

constexpr std::string_view kSuffixes = " jr sr ii iii iv ";
constexpr std::string_view kTitles =
    " mr mrs ms miss dr doctor prof professor sir dame lord lady rev reverend father sister brother uncle "
    "aunt president "
    "minister secretary senator governor mayor chancellor ambassador judge justice general colonel major "
    "captain "
    "lieutenant sergeant admiral chairman director coach king queen prince princess herr frau monsieur "
    "madame senor senora ";

}  // namespace

NameFinder::NameFinder(std::span<const std::string> names) : names_(names.begin(), names.end()) {
  for (Index i = 0; i < std::ssize(names); ++i) {
    const auto add = [&](const std::string& text, Form form) {
      const std::vector<Word> words = SplitWords(text);
      longest_ = std::max(longest_, std::ssize(words));
      const auto [entry, fresh] = meanings_.try_emplace(Join(words), Meaning{form, i});
      Meaning& known = entry->second;
      if (form < known.form) known = {form, i};
      if (form == known.form && known.name >= 0 && Unaccent(names[known.name]) != Unaccent(names[i]))
        known.name = -1;
    };
    std::string name = names[i];
    std::ranges::replace(name, '_', ' ');
    add(name, Form::kFull);
    std::string surname;
    if (const std::size_t comma = name.find(',');
        comma != std::string::npos && !IsOneOf(Join(SplitWords(name.substr(comma))), kSuffixes)) {
      surname = name.substr(0, comma);
      name = fmt::format("{} {}", name.substr(comma + 1), surname);
      add(name, Form::kFull);
    }
    std::vector<std::string> parts;
    for (std::string_view rest = name; !Trim(rest).empty();) parts.emplace_back(TakeWord(rest));
    if (parts.size() > 2 && IsOneOf(Join(SplitWords(parts.back())), kSuffixes)) parts.pop_back();
    if (parts.size() < 2) continue;
    if (surname.empty()) surname = parts.back();
    add(parts[0] + " " + surname, Form::kShort);
    add(surname, Form::kSurname);
    if (parts.size() > 2)
      add(parts[parts.size() - 2] + " " + parts.back(), Form::kSurname);  // Van Gogh, Garcia Marquez.
  }
}

// A surname alone must look like one: "rice" is food, and "Laura Bush" is not the George Bush of the list.
std::vector<std::string> NameFinder::Find(std::string_view caption) const {
  const std::vector<Word> words = SplitWords(caption);
  const bool cased =
      std::ranges::any_of(words, &Word::capital) && !std::ranges::all_of(words, &Word::capital);
  std::vector<std::string> found;
  for (Index at = 0; at < std::ssize(words); ++at) {
    for (Index length = std::min(longest_, std::ssize(words) - at); length > 0; --length) {
      const auto entry = meanings_.find(Join(std::span(words).subspan(at, length)));
      if (entry == meanings_.end()) continue;
      const auto [form, name] = entry->second;
      const bool after_given_name =
          !words[at].opens && words[at - 1].capital && !IsOneOf(words[at - 1].plain, kTitles);
      if (form == Form::kSurname && cased && (!words[at + length - 1].capital || after_given_name)) continue;
      if (name >= 0 && std::ranges::count(found, names_[name]) == 0) found.push_back(names_[name]);
      at += length - 1;
      break;
    }
  }
  return found;
}

}  // namespace fewsight
