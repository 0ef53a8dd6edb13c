#include "fewsight/dataset/results.h"

#include <algorithm>
#include <charconv>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/formats/table.h"

namespace fewsight {

namespace {

// Empty for no value.
std::string Decimal(std::optional<double> value, int decimals, bool trimmed) {
  if (!value) return "";
  char digits[32];
  std::string text(digits,
                   std::to_chars(digits, std::end(digits), *value, std::chars_format::fixed, decimals).ptr);
  while (trimmed && text.ends_with('0')) text.pop_back();
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string FormatAnswers(std::span<const Answer> answers, bool ids_only,
                          const std::function<void(Index, std::string&)>& more) {
  const bool boxes =
      std::ranges::any_of(answers, [](const Answer& answer) { return answer.where.box.has_value(); });
  const bool seconds =
      std::ranges::any_of(answers, [](const Answer& answer) { return answer.where.seconds.has_value(); });
  std::string csv = fmt::format("id{}{}{}\n", ids_only ? "" : ",label,confidence,guess",
                                boxes ? ",x,y,width,height" : "", seconds ? ",seconds" : "");
  const auto extend = [&](std::initializer_list<std::string_view> cells) {
    csv.back() = ',';
    AppendCsvRow(csv, cells);
  };
  if (more) more(-1, csv);
  for (Index row = 0; const auto& [id, label, confidence, guess, where] : answers) {
    AppendCsvRow(csv, {id});
    if (!ids_only) extend({label, Decimal(confidence, 4, false), guess});
    if (const std::optional<Box>& box = where.box) {
      extend({Decimal(box->x, 2, true), Decimal(box->y, 2, true), Decimal(box->width, 2, true),
              Decimal(box->height, 2, true)});
    } else if (boxes) {
      extend({"", "", "", ""});
    }
    if (seconds) extend({Decimal(where.seconds, 2, true)});
    if (more) more(row++, csv);
  }
  return csv;
}

std::string FormatSkipped(std::span<const Skipped> skipped) {
  std::string csv = "id,reason\n";
  for (const Skipped& item : skipped) AppendCsvRow(csv, {item.id, item.reason});
  return csv;
}

Path ResultsPath(const Path& path) {
  return std::filesystem::is_directory(path) ? path / kResultsFile : path;
}

TableSource ResultsTable(const TableSource& source) {
  return source.bytes() != nullptr ? source : ResultsPath(source.path());
}

std::vector<Answer> ReadAnswers(const Path& path) {
  return ReadAnswers(ReadTable(InputFile(path), {kIdColumn, kLabelColumn}));
}

std::vector<Answer> ReadAnswers(const Table& table) {
  const Index id = *table.Find(kIdColumn);
  const Index label = *table.Find(kLabelColumn);
  const Index guess = table.Find("guess").value_or(label);
  const std::optional<Index> confidence = table.Find("confidence");
  const WhereColumns where(table, /*clicks=*/table.Find("width").has_value());
  std::vector<Answer> answers;
  for (const Record& row : table.rows) {
    if (row[id].empty())
      throw InputError("{}: the id is empty. Fill it in, or remove the row.", table.Place(row));
    answers.push_back({.id = std::string(row[id]),
                       .label = std::string(row[label]),
                       .guess = std::string(row[guess]),
                       .where = where.Read(row)});
    if (!confidence || row[*confidence].empty()) continue;
    const std::string_view cell = row[*confidence];
    const double value = ParseTypedNumber(cell).value_or(-1);
    if (!(value >= 0 && value <= 1)) {
      throw InputError("{}: the confidence {} is not a number from 0 to 1. Correct or empty it.",
                       table.Place(row), Quote(cell));
    }
    answers.back().confidence = static_cast<float>(value);
  }
  return answers;
}

}  // namespace fewsight
