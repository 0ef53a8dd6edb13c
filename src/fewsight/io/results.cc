#include "fewsight/io/results.h"

#include <charconv>

#include "fewsight/base/error.h"
#include "fewsight/io/table.h"
#include "fewsight/io/text.h"

namespace fewsight {

std::string FormatAnswers(std::span<const Answer> answers) {
  std::string csv = "id,label,confidence,guess\n";
  for (const Answer& answer : answers) {
    char number[16];
    char* const end =
        answer.confidence
            ? std::to_chars(number, std::end(number), *answer.confidence, std::chars_format::fixed, 4).ptr
            : number;
    AppendCsvRow(csv, {answer.id, answer.label, {number, end}, answer.guess});
  }
  return csv;
}

std::string FormatSkipped(std::span<const Skipped> skipped) {
  std::string csv = "id,reason\n";
  for (const Skipped& item : skipped) AppendCsvRow(csv, {item.id, item.reason});
  return csv;
}

std::vector<Answer> ReadAnswers(const Path& path) {
  const Table table = ReadTable(InputFile(path), {kIdColumn, kLabelColumn});
  const Index id = *table.Find(kIdColumn);
  const Index label = *table.Find(kLabelColumn);
  const Index guess = table.Find("guess").value_or(label);
  const std::optional<Index> confidence = table.Find("confidence");
  std::vector<Answer> answers;
  for (const Record& row : table.rows) {
    if (row[id].empty())
      throw InputError("{}: the id is empty. Fill it in, or remove the row.", table.Place(row));
    answers.push_back(
        {.id = std::string(row[id]), .label = std::string(row[label]), .guess = std::string(row[guess])});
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
