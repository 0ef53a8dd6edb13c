#include "fewsight/dataset/statement.h"

#include <fmt/chrono.h>

#include <chrono>

#include "fewsight/base/text.h"

namespace fewsight {
namespace {

using std::chrono::duration_cast;
using std::chrono::milliseconds;

constexpr Index kHeaderBytes = 100;  // Enough for the headings of our own tables.

std::string FormatTime(Milliseconds time) {
  return time == 0
             ? ""
             : fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::time_t{time / 1000}), time % 1000);
}

// 0 if it is not as FormatTime writes it.
Milliseconds ParseTime(std::string_view text) {
  const std::vector<std::string> fields = Split(text, "-T:.Z");
  if (fields.size() != 7) return 0;
  const auto field = [&](int i) {
    return static_cast<int>(std::min<Index>(ParseCount(fields[i]).value_or(0), 9999));
  };
  const std::chrono::sys_days day = std::chrono::year(field(0)) / field(1) / field(2);
  return std::max<Milliseconds>(0, duration_cast<milliseconds>(day.time_since_epoch()).count() +
                                       ((field(3) * Milliseconds{60} + field(4)) * 60 + field(5)) * 1000 +
                                       field(6));
}

}  // namespace

Milliseconds Now() {
  return duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

Milliseconds TimeOfChange(const Path& path) {
  std::error_code missing;
  const auto changed = std::filesystem::last_write_time(path, missing);
  if (missing) return Now();
  return std::clamp<Milliseconds>(
      duration_cast<milliseconds>(std::chrono::file_clock::to_sys(changed).time_since_epoch()).count(), 1,
      Now());
}

Statement Typed(std::string_view id, std::string_view label, std::string place, Where where) {
  Statement statement{{.id = std::string(id), .label = std::string(label), .where = where}};
  statement.place = std::move(place);
  return statement;
}

bool HasGuesses(const InputFile& table) {
  return table.Head(kHeaderBytes).find("guess") != std::string::npos;
}

bool HasPictures(const InputFile& table) {
  const std::string head = table.Head(kHeaderBytes);
  return head.find("picture") < head.find("time") && head.find("time") < head.find('\n') &&
         head.find("guess") < head.find("picture");
}

std::string FormatStatements(std::span<const Statement> statements) {
  const bool kinds = std::ranges::any_of(statements, &Statement::of_detector);
  return FormatAnswers(std::vector<Answer>(statements.begin(), statements.end()), /*ids_only=*/false,
                       [&](Index row, std::string& csv) {
                         csv.back() = ',';
                         csv += row < 0 ? "picture,time"
                                        : FormatFingerprint(statements[row].picture) + "," +
                                              FormatTime(statements[row].time);
                         if (kinds)
                           csv += row < 0 ? ",kind" : statements[row].of_detector ? ",box" : ",label";
                         csv += '\n';
                       });
}

std::vector<Statement> ReadStatements(const Table& table) {
  const bool guesses = table.Find("guess").has_value();
  const std::array columns = {table.Find("picture"), table.Find("time"), table.Find("kind")};
  std::vector<Statement> statements;
  for (Answer& answer : ReadAnswers(table)) {
    const Record& row = table.rows[statements.size()];
    const auto cell = [&](int i) { return columns[i] ? row[*columns[i]] : ""; };
    if (!guesses) answer.guess.clear();
    statements.push_back({std::move(answer), ParseFingerprint(cell(0)), ParseTime(cell(1)), cell(2) == "box",
                          table.Place(row)});
  }
  return statements;
}

void Rename(Answer& row, const Renames& renames) {
  row.label = Renamed(renames, row.label);
  row.guess = Renamed(renames, row.guess);
}

void AddRenames(Renames& earlier, const Renames& later) {
  for (auto& [before, after] : earlier) after = Renamed(later, after);
  earlier.insert(later.begin(), later.end());
}

std::string KeyOf(const Where& where) {
  const Box box = where.box.value_or(Box());
  return where == Where() ? ""
                          : fmt::format("{:.2f} {:.2f} {:.2f} {:.2f} {:.2f}", box.x, box.y, box.width,
                                        box.height, where.seconds.value_or(-1));
}

}  // namespace fewsight
