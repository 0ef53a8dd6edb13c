#include "fewsight/base/text.h"

#include <fast_float/fast_float.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/os/memory.h"

namespace fewsight {
namespace {

bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The length of the longest valid start of `text`.
Index ValidLength(std::string_view text) {
  Index at = 0;
  while (at < std::ssize(text) && text[at] != '\0') {
    if (constexpr Index kRun = 64; at % kRun == 0 && at + kRun <= std::ssize(text)) {
      unsigned char highest = 0;  // Of the bytes less one, which wraps a zero round.
      for (Index i = 0; i < kRun; ++i)
        highest = std::max(highest, static_cast<unsigned char>(text[at + i] - 1));
      at += highest < 0x7F ? kRun : 0;
      if (highest < 0x7F) continue;
    }
    utf8proc_int32_t point = 0;
    const Index length = IsAscii(text[at])
                             ? 1
                             : utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[at]),
                                                std::ssize(text) - at, &point);
    if (length < 0) break;
    at += length;
  }
  return at;
}

std::string Normalise(std::string_view text, int more_options) {
  if (std::ranges::all_of(text, IsAscii)) return std::string(text);
  utf8proc_uint8_t* normal = nullptr;
  const Index length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                    &normal, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | more_options));
  const Buffer owner(normal);
  return length < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(normal), length);
}

std::string_view TakeDigits(std::string_view& text) {
  std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

}  // namespace

void AcceptText(std::string& text, const std::string& name, Index first_line) {
  if (text.starts_with("PK\3\4") || text.starts_with("\xd0\xcf\x11\xe0")) {
    throw InputError("{}: is a workbook or an archive, not text. Save the sheet as \"CSV UTF-8\".", name);
  }
  if (const Index valid = ValidLength(text); valid < std::ssize(text)) {
    throw InputError(
        "{}, line {}: the encoding is not UTF-8. Save the file as UTF-8 (in Excel, \"CSV UTF-8\").", name,
        first_line + std::count(text.begin(), text.begin() + valid, '\n'));
  }
  while (text.starts_with("\ufeff")) text.erase(0, 3);
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view Trim(std::string_view text) {
  static constexpr std::string_view kBlanks[] = {" ", "\t", "\r", "\n", "\x1a", "\u00a0", "\u200b", "\ufeff"};
  const auto visible = [](char c) { return c > ' ' && IsAscii(c); };
  for (std::size_t before = 0; before != text.size();) {
    if (text.empty() || (visible(text.front()) && visible(text.back()))) break;
    before = text.size();
    for (const std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string Compose(std::string_view text) {
  std::string plain = Normalise(text, 0);
  for (const std::string_view blank : {"\u00a0", "\u2007", "\u2009", "\u202f", "\u3000"}) {
    for (std::size_t at = 0; (at = plain.find(blank, at)) != std::string::npos;)
      plain.replace(at, blank.size(), 1, ' ');
  }
  return plain;
}

std::string FoldCase(std::string_view text) {
  // A raised or lowered digit, or a fraction, means another number.
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &code);
    const int form = utf8proc_get_property(code)->decomp_type;
    if (form == UTF8PROC_DECOMP_TYPE_SUPER || form == UTF8PROC_DECOMP_TYPE_SUB ||
        form == UTF8PROC_DECOMP_TYPE_FRACTION)
      return Lower(Normalise(Compose(text), UTF8PROC_CASEFOLD));
    rest.remove_prefix(std::max<std::size_t>(1, std::max<utf8proc_ssize_t>(size, 0)));
  }
  return Fold(text);
}

std::string Fold(std::string_view text) {
  return Lower(Normalise(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD));
}

std::string Unaccent(std::string_view text) {
  std::string plain = Fold(Normalise(text, UTF8PROC_COMPAT | UTF8PROC_STRIPMARK));
  // Unicode does not take these apart.
  for (const auto& [letter, latin] :
       {std::pair("\u0142", "l"), {"\u00f8", "o"}, {"\u0111", "d"}, {"\u0131", "i"}, {"\u00e6", "ae"}}) {
    for (std::size_t at = 0; (at = plain.find(letter, at)) != std::string::npos;)
      plain = fmt::format("{}{}{}", plain.substr(0, at), latin, plain.substr(at + 2));
  }
  return plain;
}

std::string EscapeBytes(std::string_view text) {
  std::string escaped;
  while (true) {
    const Index valid = ValidLength(text);
    escaped += text.substr(0, valid);
    if (valid == std::ssize(text)) return escaped;
    escaped += fmt::format("%{:02X}", static_cast<unsigned char>(text[valid]));
    text.remove_prefix(valid + 1);
  }
}

std::string Quote(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  std::string shown = EscapeBytes(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](char c) { return IsAscii(c) && c < ' '; }, ' ');
  return fmt::format("\"{}{}\"", shown, text.size() > kLongest ? "..." : "");
}

std::string_view TakeLine(std::string_view& text) {
  std::size_t end = 0;
  for (bool found = false;
       !found && end < text.size();) {  // In steps, because a file may lack one of the two.
    const std::string_view step = text.substr(end, 512);
    const std::string_view before = step.substr(0, step.find('\n'));
    const std::size_t length = std::min(before.find('\r'), before.size());
    found = length < step.size();
    end += length;
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::string_view TakeWord(std::string_view& text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t'; };
  const char* const begin = std::ranges::find_if_not(text, blank);
  const char* const end = std::find_if(begin, text.end(), blank);
  text = {end, text.end()};
  return {begin, end};
}

std::optional<double> ParseNumber(std::string_view text, char decimal_mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value, fast_float::parse_options(fast_float::general, decimal_mark));
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<double> ParseTypedNumber(std::string_view text) {
  return ParseNumber(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

std::optional<Index> ParseCount(std::string_view text) {
  const std::optional<double> value = ParseNumber(text);
  if (!value || !(*value >= 0 && *value < 0x1p53) || *value != std::floor(*value)) return std::nullopt;
  return static_cast<Index>(*value);
}

std::vector<std::string> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    if (const std::string_view piece = Trim(text.substr(begin, end - begin)); !piece.empty())
      pieces.emplace_back(piece);
    begin = end + 1;
  }
  return pieces;
}

bool NaturalLess(std::string_view a, std::string_view b) {
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (IsDigit(left[0]) && IsDigit(right[0])) {
      const std::string_view x = TakeDigits(left);
      const std::string_view y = TakeDigits(right);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
    } else if (left[0] == right[0]) {
      left.remove_prefix(1);
      right.remove_prefix(1);
    } else {
      break;
    }
  }
  return left == right ? a < b : left < right;
}

}  // namespace fewsight
