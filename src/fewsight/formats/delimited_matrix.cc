#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/csv.h"
#include "fewsight/formats/feature_matrix.h"
#include "fewsight/formats/table.h"

namespace fewsight {
namespace {

// What the first rows say about the file.
struct Layout {
  char delimiter = ',';
  char decimal_mark = '.';
  Record header;  // Has no cells if there is none.
  Index first_line = 0;
  Index width = 0;
  std::optional<Index> id_column;
  std::vector<Index> features;
};

// The width that most rows have; of several, the widest.
Index UsualWidth(const std::vector<Record>& rows) {
  std::map<Index, Index, std::greater<>> counts{{0, 0}};
  for (const Record& row : rows) ++counts[std::ssize(row.cells)];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

bool IsNumber(std::string_view cell) { return ParseTypedNumber(cell).has_value(); }

// Also true of numbers that are badly written, which must be reported and not passed over as text.
bool HasDigitFirst(std::string_view cell) {
  return IsNumber(cell) || cell.substr(0, 2).find_first_of("0123456789") == (cell.starts_with('-') ? 1 : 0);
}

bool IsTitle(const Record& row, Index width) {
  const Index filled =
      std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
  return filled < std::max(width - 1, std::min<Index>(width, 2)) && !IsNumber(row.cells.back());
}

// A header names a column that we know, or is mostly text above numbers, or numbers its columns: as pandas
// does from 0, or as spectra do by rising wavelengths.
bool IsHeader(const Record& row, std::span<const Record> below) {
  const Record& next = below.empty() ? row : below[0];
  Index words = 0;
  std::vector<double> numbers;
  std::vector<std::vector<double>> numbers_below(below.size());
  for (Index column = 0; column < std::ssize(row.cells); ++column) {
    if (IsNamed(row[column], kIdColumn) || IsNamed(row[column], kLabelColumn)) return true;
    if (row[column].empty() || !IsNumber(next[column])) continue;
    if (IsNumber(row[column])) {
      numbers.push_back(*ParseTypedNumber(row[column]));
      for (std::size_t i = 0; i < below.size(); ++i)
        numbers_below[i].push_back(ParseTypedNumber(below[i][column]).value_or(0));
    } else {
      ++words;
    }
  }
  const auto rises = [](const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
  };
  const Index count = std::ssize(numbers);
  if (words > count) return true;
  if (words > 0 || count < 2 || !rises(numbers)) return false;
  const bool counts_up = std::ranges::equal(numbers, std::views::iota(Index{0}, count),
                                            [](double a, Index b) { return a == static_cast<double>(b); });
  // Among rows that hardly ever fall, as cumulative counts, one that rises is no sign.
  const auto falls = [](const std::vector<double>& values) { return !std::ranges::is_sorted(values); };
  return counts_up || (count >= 12 && 2 * std::ranges::count_if(numbers_below, falls) > std::ssize(below));
}

bool StartsWithSerialNumbers(const std::vector<Record>& rows) {
  const auto number = [](const Record& row) { return ParseCount(row[0]).value_or(-1); };
  return rows.size() >= 8 && number(rows[0]) >= 0 &&
         std::ranges::adjacent_find(rows, std::greater_equal(), number) == rows.end();
}

// As sample_id or PatientID, with a different value in each row.
bool HoldsIds(std::string_view heading, Index column, std::span<const Record> rows) {
  const std::string plain = Lower(heading);
  const bool named = heading.ends_with("ID") || heading.ends_with("Id") || plain.ends_with("_id") ||
                     plain.ends_with(" id") || plain.ends_with(".id") || plain.ends_with("-id");
  std::set<std::string_view> different;
  for (const Record& row : rows) different.insert(row[column]);
  return named && different.size() == rows.size() &&
         std::ranges::none_of(different,
                              [](std::string_view cell) { return IsNumber(cell) && !ParseCount(cell); });
}

// Between tabs, 2,020 may as well be two thousand and twenty, so it shows nothing.
bool ShowsDecimalComma(std::string_view cell, char delimiter) {
  if (delimiter == ',' || ParseNumber(cell) || !IsNumber(cell)) return false;
  return delimiter == ';' || cell.size() - cell.find(',') != 4 || std::abs(*ParseTypedNumber(cell)) < 1;
}

Layout FindLayout(CsvText csv, Progress& progress) {
  Layout layout;
  std::vector<Record> rows;
  for (const char delimiter :
       {'\t', ';', ',', '|', ' '}) {  // Commas after ";", as they may be decimal marks.
    csv.delimiter = layout.delimiter = delimiter;
    rows = FirstRecords(csv);
    layout.width = UsualWidth(rows);
    if (layout.width > 1) break;
  }
  rows.erase(rows.begin(),
             std::ranges::find_if_not(rows, [&](const Record& row) { return IsTitle(row, layout.width); }));
  if (!rows.empty() && IsHeader(rows[0], std::span(rows).subspan(1))) {
    layout.header = rows[0];
    if (std::ranges::all_of(rows[0].cells, IsNumber) && ParseCount(rows[0][0]) != 0)
      progress.Note(fmt::format("{}: the rising numbers of the first row are taken for a header.", csv.name));
    layout.width = std::ssize(layout.header.cells);
    rows.erase(rows.begin());
  }
  if (rows.empty()) throw InputError("{}: holds no rows of numbers.", csv.name);
  layout.first_line = rows[0].line;

  const Table named{.name = std::string(csv.name), .header = layout.header};
  layout.id_column = named.Find(kIdColumn);
  const bool unnamed_first =
      !layout.header.cells.empty() && layout.header[0].empty();  // The index of pandas or R.
  const bool text_first = std::ranges::none_of(rows, [](const Record& row) { return IsNumber(row[0]); });
  if (!layout.id_column &&
      (unnamed_first || text_first || (!layout.header.cells.empty() && StartsWithSerialNumbers(rows))) &&
      !IsNamed(layout.header[0], kLabelColumn)) {
    layout.id_column = 0;
  }
  for (Index column = 0; !layout.id_column && column < std::ssize(layout.header.cells); ++column) {
    if (HoldsIds(layout.header[column], column, rows)) layout.id_column = column;
  }
  if (const std::string_view heading = layout.id_column ? layout.header[*layout.id_column] : "";
      !heading.empty() && !IsNamed(heading, kIdColumn))
    progress.Note(fmt::format("{}: the column {} is taken for the ids.", csv.name, Quote(heading)));
  for (Index column = 0; column < layout.width; ++column) {
    const std::string_view heading = layout.header[column];
    if (column == layout.id_column || (column == 0 && unnamed_first)) continue;
    const bool remarks = !heading.empty() && std::ranges::none_of(rows, [&](const Record& row) {
      return HasDigitFirst(row[column]);
    });
    if (remarks || IsNamed(heading, kLabelColumn) || IsNamed(heading, kIdColumn)) {
      progress.Note(fmt::format("{}: the column {} is not used as a feature.", csv.name, Quote(heading)));
      continue;
    }
    layout.features.push_back(column);
    for (const Record& row : rows) {
      if (ShowsDecimalComma(row[column], layout.delimiter)) layout.decimal_mark = ',';
    }
  }
  if (layout.features.empty()) {
    throw InputError("{}: has no columns of numbers. INPUT is images or a matrix; labels go after --labels.",
                     csv.name);
  }
  return layout;
}

// Fast where it is rare.
Index Count(std::string_view text, char wanted) {
  Index count = 0;
  for (std::size_t at = 0; (at = text.find(wanted, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

// Pieces of whole records, to parse side by side. A line ends a record if the quotes before it pair up.
std::vector<CsvText> CutIntoPieces(CsvText csv) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  std::vector<CsvText> pieces;
  while (!csv.text.empty()) {
    std::size_t end = csv.text.find('\n', kPieceBytes);
    if (end == std::string_view::npos || Count(csv.text.substr(0, end), '"') % 2 != 0) {
      end = csv.text.size() - 1;
    }
    pieces.push_back(csv);
    pieces.back().text = csv.text.substr(0, end + 1);
    csv.first_line += Count(pieces.back().text, '\n');
    csv.text.remove_prefix(end + 1);
  }
  return pieces;
}

struct Piece {
  std::vector<float> values;
  std::vector<std::string> ids;
  std::optional<std::string> error;  // Kept, so that the first in the file is the one reported.
};

void ParseRow(const CsvText& csv, const Layout& layout, Index line, CsvCells cells, Piece& piece) {
  if (std::ssize(cells) > layout.width) {
    throw InputError("{}, line {}: has {} cells, and other rows have {}. Give every row the same columns.",
                     csv.name, line, cells.size(), layout.width);
  }
  const auto cell = [&](Index column) {
    return column < std::ssize(cells) ? cells[column] : std::string_view();
  };
  for (const Index column : layout.features) {
    const auto value = static_cast<float>(ParseNumber(cell(column), layout.decimal_mark).value_or(NAN));
    if (!std::isfinite(value)) {
      const std::string heading =
          layout.header[column].empty() ? "" : " (" + Quote(layout.header[column]) + ")";
      throw InputError(
          "{}, line {}, column {}{}: {} is not a finite number like 1234{}5. Correct it, or remove the row "
          "or column.",
          csv.name, line, column + 1, heading, cell(column).empty() ? "an empty cell" : Quote(cell(column)),
          layout.decimal_mark);
    }
    piece.values.push_back(value);
  }
  if (!layout.id_column) return;
  if (cell(*layout.id_column).empty())
    throw InputError("{}, line {}: the id is empty. Give every row one.", csv.name, line);
  piece.ids.emplace_back(cell(*layout.id_column));
}

Piece ParsePiece(const CsvText& csv, const Layout& layout) {
  Piece piece;
  piece.values.reserve(std::min(csv.text.size() / 2, layout.features.size() * (1 + Count(csv.text, '\n'))));
  piece.error = ReasonForFailure([&] {
    ForEachRecord(csv, [&](Index line, CsvCells cells) {
      const bool repeats_header = std::ranges::equal(cells, layout.header.cells) && !IsNumber(cells[0]);
      if (line >= layout.first_line && !repeats_header) ParseRow(csv, layout, line, cells, piece);
      return true;
    });
  });
  return piece;
}

// Whole records, or the rest of the file if they have no clear end.
struct Batch {
  std::string text;
  Index first_line = 1;
  Index next_line = 1;
  Index end = 0;  // In the file.

  void ReadAfter(const Batch& last, const InputFile& file) {
    for (Index size = 8 << 20;; size *= 8) {
      RequireMemory(static_cast<double>(std::min(size, file.size() - last.end)), file.name());
      text.resize(std::min(size, file.size() - last.end));
      file.Read(last.end, text);
      if (last.end + std::ssize(text) == file.size()) break;
      text.resize(text.rfind('\n') + 1);
      constexpr Index kLinesForLayout = 60;
      if ((last.end == 0 ? Count(text, '\n') >= kLinesForLayout : !text.empty()) && Count(text, '"') % 2 == 0)
        break;
    }
    end = last.end + std::ssize(text);
    first_line = last.next_line;
    next_line = first_line + Count(text, '\n');
    AcceptText(text, file.name(), first_line);
  }
};

}  // namespace

FeatureMatrix ReadDelimitedMatrix(const InputFile& file, Progress& progress) {
  progress.Begin("Reading the matrix", file.size());
  Batch batch;
  batch.ReadAfter({}, file);
  const Layout layout = FindLayout({.name = file.name(), .text = batch.text}, progress);
  const Index width = std::ssize(layout.features);
  // Room for the rest of the file, if its lines are about as long.
  const Index room = std::min(batch.next_line * CeilDiv(file.size(), batch.end) * 5 / 4, file.size() / width);
  RequireMemory(3.2 * static_cast<double>(room) * static_cast<double>(width), file.name());

  FeatureMatrix matrix;
  std::vector<Piece> parsed;
  for (Batch next; !batch.text.empty() || !parsed.empty(); std::swap(batch, next)) {
    const std::vector<CsvText> texts =
        CutIntoPieces({file.name(), batch.text, layout.delimiter, batch.first_line});
    std::vector<Piece> earlier = std::exchange(parsed, std::vector<Piece>(texts.size()));
    // While one thread stores the last batch and reads the next, the others parse this one.
    ParallelEach(1 + std::ssize(texts), [&](Index task) {
      if (task > 0) {
        parsed[task - 1] = ParsePiece(texts[task - 1], layout);
        return;
      }
      for (Piece& piece : earlier) {
        if (piece.error) throw InputError("{}", *piece.error);
        matrix.values.dense.Append(piece.values, width, room);
        std::ranges::move(piece.ids, std::back_inserter(matrix.ids));
      }
      next.ReadAfter(batch, file);
    });
    progress.Advance(std::ssize(batch.text));
  }
  if (constexpr std::string_view kSummaries[] = {"total", "totals", "sum", "grandtotal", "mean", "average"};
      matrix.ids.size() > 1 && IsNamed(matrix.ids.back(), kSummaries)) {
    progress.Note(fmt::format("{}: the last row, {}, is not taken for an item.", file.name(),
                              Quote(matrix.ids.back())));
    matrix.ids.pop_back();
    matrix.values.dense.Truncate(std::ssize(matrix.ids));
  }
  if (!layout.header.cells.empty()) {
    for (const Index column : layout.features) matrix.columns.emplace_back(layout.header[column]);
  }
  return matrix;
}

}  // namespace fewsight
