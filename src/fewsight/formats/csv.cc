#include "fewsight/formats/csv.h"

#include <csv.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"

namespace fewsight {
namespace {

bool StartsLikeFormula(std::string_view cell) {
  return !cell.empty() && std::string_view("=+-@'").find(cell[0]) != std::string_view::npos;
}

std::string_view Clean(std::string_view cell) {
  if (!cell.empty() && cell.front() > '\'' && cell.back() > ' ' && std::max(cell.front(), cell.back()) <= '~')
    return cell;
  cell = Trim(cell);
  return cell.starts_with('\'') && StartsLikeFormula(cell.substr(1)) ? cell.substr(1) : cell;
}

// A line without quotation marks needs no parser, and its cells no copy.
void SplitLine(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t begin = 0, end = 0; end < line.size(); begin = end + 1) {
    end = std::min(line.find(delimiter, begin), line.size());
    cells.push_back(Clean({line.data() + begin, end - begin}));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

// What libcsv has delivered of the current record. Its callbacks only collect, so nothing is thrown through
// C.
struct PendingRecord {
  std::string bytes;
  std::vector<std::size_t> ends;
  bool complete = false;

  static void AddCell(void* data, std::size_t size, void* self) {
    auto& record = *static_cast<PendingRecord*>(self);
    record.bytes += Clean({static_cast<const char*>(data), size});
    record.ends.push_back(record.bytes.size());
  }

  static void Complete(int /*terminator*/, void* self) { static_cast<PendingRecord*>(self)->complete = true; }

  void ListCells(std::vector<std::string_view>& cells) const {
    cells.clear();
    for (std::size_t i = 0, begin = 0; begin < bytes.size(); begin = ends[i++]) {
      cells.emplace_back(&bytes[begin], ends[i] - begin);
    }
  }
};

}  // namespace

void ForEachRecord(const CsvText& csv, const std::function<bool(Index, CsvCells)>& visit) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, csv.delimiter);
  csv_set_blk_size(&parser, 1 << 16);

  PendingRecord record;
  std::vector<std::string_view> cells;
  const auto feed = [&](std::string_view bytes) {
    if (csv_parse(&parser, bytes.data(), bytes.size(), PendingRecord::AddCell, PendingRecord::Complete,
                  &record) != bytes.size()) {
      throw std::bad_alloc();
    }
  };
  std::string_view rest = csv.text;
  Index start = csv.first_line;
  for (Index line = start; !rest.empty(); ++line) {
    if (const std::string_view text = TakeLine(rest);
        line == start && csv.delimiter != ' ' && text.find('"') == std::string_view::npos) {
      SplitLine(text, csv.delimiter, cells);
    } else {
      feed(text);
      feed("\n");
      if (!record.complete) continue;  // The line ended inside quotes.
      record.ListCells(cells);
    }
    if (!cells.empty() && !visit(start, cells)) return;
    record.bytes.clear();
    record.ends.clear();
    record.complete = false;
    start = line + 1;
    if (rest.empty()) return;
  }
  if (!csv.text.empty()) {
    throw InputError("{}, line {}: a quotation mark opens here and never closes. Remove or close it.",
                     csv.name, start);
  }
}

std::vector<Record> FirstRecords(const CsvText& csv) {
  constexpr Index kEnough = 50;
  std::vector<Record> records;
  // The delimiter may be the wrong one. If it is not, the full read reports the quoting.
  ReasonForFailure([&] {
    ForEachRecord(csv, [&](Index line, CsvCells cells) {
      records.push_back({line, {cells.begin(), cells.end()}});
      return std::ssize(records) < kEnough;
    });
  });
  return records;
}

void AppendCsvRow(std::string& csv, CsvCells cells) {
  for (const std::string_view cell : cells) {
    const bool quoted = std::ranges::any_of(
        cell, [](char c) { return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n'; });
    if (quoted) csv += '"';
    if (StartsLikeFormula(Trim(cell)) && !std::isfinite(ParseNumber(cell).value_or(NAN))) csv += '\'';
    if (!quoted) csv += cell;
    for (const char c : quoted ? cell : "") csv.append(c == '"' ? 2 : 1, c);
    csv += quoted ? "\"," : ",";
  }
  csv.back() = '\n';
}

std::string_view MarkFor(std::string_view csv) {
  unsigned char bits = 0;
  for (const unsigned char byte : csv) bits |= byte;
  return bits < 0x80 ? "" : "\ufeff";
}

}  // namespace fewsight
