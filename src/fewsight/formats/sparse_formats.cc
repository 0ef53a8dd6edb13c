// Matrix Market and LIBSVM.
#include <algorithm>
#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/feature_matrix.h"

namespace fewsight {
namespace {

// The lines of a file that hold more than a comment, word by word.
class Lines {
 public:
  Lines(const InputFile& file, char comment) : name_(file.name()), text_(ReadText(file)), comment_(comment) {}

  std::string_view text() const { return text_; }

  bool Next() {
    while (!rest_.empty()) {
      ++number_;
      line_ = TakeLine(rest_);
      line_ = Trim(line_.substr(0, line_.find(comment_)));
      if (!line_.empty()) return true;
    }
    return false;
  }

  std::string_view Word() { return TakeWord(line_); }
  std::string_view Peek() const {
    std::string_view copy = line_;
    return TakeWord(copy);
  }

  Index Count(std::string_view word, Index lowest, Index highest) const {
    const Index count = ParseCount(word).value_or(-1);
    if (count < lowest || count > highest) {
      throw Fault(fmt::format("{} is not a whole number from {} to {}", Quote(word), lowest, highest));
    }
    return count;
  }

  float Value(std::string_view word) const {
    const auto value = static_cast<float>(ParseNumber(word).value_or(NAN));
    if (!std::isfinite(value)) throw Fault(Quote(word) + " is not a finite number");
    return value;
  }

  Error Fault(std::string_view what) const {
    return InputError("{}, line {}: {}. Correct it, or write the file again.", name_, number_, what);
  }

 private:
  std::string name_;
  std::string text_;
  char comment_;
  std::string_view rest_ = text_;
  std::string_view line_;
  Index number_ = 0;
};

}  // namespace

FeatureMatrix ReadMatrixMarket(const InputFile& file) {
  Lines lines(file, '%');
  std::string_view start = lines.text();
  const std::string banner = Lower(TakeLine(start));
  const auto says = [&](std::string_view word) { return banner.find(word) != std::string::npos; };
  const bool sparse = says("coordinate");
  if (!says("%%matrixmarket") || (!sparse && !says("array")) || says("complex")) {
    throw InputError(
        "{}, line 1: {} does not start a Matrix Market file of real numbers. Write it with scipy.io.mmwrite.",
        file.name(), Quote(banner));
  }
  const bool skew = says("skew");
  const bool mirrored = says("symmetric");
  const bool pattern = says("pattern");

  if (!lines.Next()) throw lines.Fault("the line with the size is missing");
  const Index rows = lines.Count(lines.Word(), 1, limits::kItems);
  const Index cols = lines.Count(lines.Word(), mirrored ? rows : 1, mirrored ? rows : limits::kColumns);
  // Each row gets an id and a place in several tables.
  RequireMemory(200.0 * static_cast<double>(rows), fmt::format("{}, with {} rows,", file.name(), rows));
  std::vector<SparseEntry> entries;
  const auto next = [&] {
    if (!lines.Next()) throw lines.Fault("the file ends before all its entries are given");
  };
  const auto add = [&](Index row, Index col) {
    const float value = pattern ? 1 : lines.Value(lines.Word());
    entries.push_back({std::int32_t(row), std::int32_t(col), value});
    if (mirrored && row != col)
      entries.push_back({std::int32_t(col), std::int32_t(row), skew ? -value : value});
  };
  if (sparse) {
    for (Index left = lines.Count(lines.Word(), 0, Index{1} << 50); left > 0; --left) {
      next();
      const Index row = lines.Count(lines.Word(), 1, rows) - 1;
      add(row, lines.Count(lines.Word(), 1, cols) - 1);
    }
  } else {
    for (Index col = 0; col < cols; ++col) {
      for (Index row = mirrored ? col + (skew ? 1 : 0) : 0; row < rows; ++row) {
        next();
        add(row, col);
      }
    }
  }
  if (lines.Next()) throw lines.Fault("there are more entries than the size line says");
  return {.values = {.sparse = FromEntries(rows, cols, entries)}};
}

FeatureMatrix ReadLibsvm(const InputFile& file) {
  std::vector<SparseEntry> entries;
  Lines lines(file, '#');
  Index rows = 0;
  for (; lines.Next(); ++rows) {
    if (lines.Peek().find(':') == std::string_view::npos) lines.Word();  // The label.
    for (std::string_view word = lines.Word(); !word.empty(); word = lines.Word()) {
      if (word.starts_with("qid:")) continue;
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos) throw lines.Fault(Quote(word) + " is not of the form index:value");
      entries.push_back({std::int32_t(rows),
                         std::int32_t(lines.Count(word.substr(0, colon), 0, limits::kColumns)),
                         lines.Value(word.substr(colon + 1))});
    }
  }
  if (entries.empty())
    throw InputError("{}: holds no index:value pairs, so it is not a LIBSVM matrix.", file.name());

  const auto [lowest, highest] = std::ranges::minmax(entries, {}, &SparseEntry::column);
  const int first = std::min(lowest.column, 1);
  for (SparseEntry& entry : entries) entry.column -= first;
  FeatureMatrix matrix{.values = {.sparse = FromEntries(rows, highest.column - first + 1, entries)},
                       .omits_zero_columns = true};
  for (Index col = first; col <= highest.column; ++col) matrix.columns.push_back(std::to_string(col));
  return matrix;
}

}  // namespace fewsight
