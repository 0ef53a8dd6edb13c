// Small operations on UTF-8 text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

// For whole lines of the file `name`. Removes a byte-order mark. Throws, with the line, if they are not
// UTF-8.
void AcceptText(std::string& text, const std::string& name, Index first_line);

std::string Lower(std::string_view text);        // ASCII letters only.
std::string_view Trim(std::string_view text);    // Also of no-break and zero-width spaces.
std::string Compose(std::string_view text);      // One form for all ways to encode an accent or a blank.
std::string FoldCase(std::string_view text);     // The same, and for all letter cases.
std::string Fold(std::string_view text);         // The same, and for ligatures, superscripts and wide forms.
std::string Unaccent(std::string_view text);     // The same, without accents.
std::string EscapeBytes(std::string_view text);  // Valid UTF-8: each stray byte becomes %XX.
std::string Quote(std::string_view text);  // For a message: in quotes, short, without control characters.

// Removes the first line, or the first word between blanks, from `text`, and returns it.
std::string_view TakeLine(std::string_view& text);
std::string_view TakeWord(std::string_view& text);

// The pieces between any of the separators, trimmed. Empty ones are left out.
std::vector<std::string> Split(std::string_view text, std::string_view separators);

// Only if all of `text` is the number. "nan" and "inf" are numbers.
std::optional<double> ParseNumber(std::string_view text, char decimal_mark = '.');

// With a point or a comma as its decimal mark.
std::optional<double> ParseTypedNumber(std::string_view text);

// A whole number from 0, also when it is written as 007 or 7.0.
std::optional<Index> ParseCount(std::string_view text);

// With numbers in their order: "img2" before "img10".
bool NaturalLess(std::string_view a, std::string_view b);

}  // namespace fewsight
