#include "fewsight/report/page.h"

#include <cmath>

#include "embedded_report.h"
#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/image/image_file.h"
#include "fewsight/image/resample.h"

namespace fewsight {
namespace {

constexpr int kSheetColumns = 24;

// Keeps the proportions, and centres the picture on grey.
void Paste(const Image& picture, Index tile, int side, Image& sheet) {
  const double scale = static_cast<double>(side) / std::max(picture.shape.width, picture.shape.height);
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  const Image small =
      Resample(picture, {scaled(picture.shape.width), scaled(picture.shape.height), sheet.shape.channels});
  const auto [width, height, channels] = small.shape;
  const Index left = tile % kSheetColumns * side + (side - width) / 2;
  const Index top = tile / kSheetColumns * side + (side - height) / 2;
  for (int channel = 0; channel < channels; ++channel) {
    for (Index y = 0; y < height; ++y) {
      std::copy_n(&small.plane(channel)[y * width], width,
                  &sheet.plane(channel)[(top + y) * sheet.shape.width + left]);
    }
  }
}

}  // namespace

Page::Page(const Subject& subject, int largest_tile)
    : data({{"title", Shorten(subject.title)}, {"subtitle", subject.subtitle}}),
      subject_(subject),
      largest_tile_(largest_tile) {}

void Page::AddFigure(nlohmann::json value, std::string meaning) {
  data["figures"].push_back(nlohmann::json::array({std::move(value), std::move(meaning)}));
}

nlohmann::json Page::Item(Index row) const {
  nlohmann::json item = {{"id", Shorten(subject_.name(row))}};
  if (const auto found = tile_of_row_.find(row); found != tile_of_row_.end()) item["tile"] = found->second;
  return item;
}

nlohmann::json Page::PicturedItem(Index row) {
  if (subject_.picture && std::ssize(tile_of_row_) < kMaxPictures)
    tile_of_row_.emplace(row, std::ssize(tile_of_row_));
  return Item(row);
}

// All the pictures in one JPEG.
nlohmann::json Page::DrawSheet(Progress& progress) const {
  const std::vector<std::pair<Index, Index>> tiles(tile_of_row_.begin(), tile_of_row_.end());
  std::vector<Image> pictures(tiles.size());
  progress.Begin("Drawing the report", std::ssize(tiles));
  ParallelEach(std::ssize(tiles), [&](Index i) {
    // A file that has gone since it was described leaves its tile blank.
    ReasonForFailure([&] { pictures[i] = subject_.picture(tiles[i].first, largest_tile_); });
    progress.Advance();
  });
  int side = 16;
  int channels = 1;
  for (const Image& picture : pictures) {
    side = std::max({side, picture.shape.width, picture.shape.height});
    channels = std::max(channels, picture.shape.channels);
  }
  side =
      static_cast<int>(std::min<Index>(largest_tile_, RoundUp(2 * Index{side}, 16)));  // Whole JPEG blocks.

  Image sheet(
      {kSheetColumns * side, static_cast<int>(CeilDiv(std::ssize(tiles), kSheetColumns)) * side, channels});
  std::ranges::fill(sheet.pixels, 0.9F);
  ParallelEach(std::ssize(tiles), [&](Index i) {
    if (!pictures[i].pixels.empty()) Paste(pictures[i], tiles[i].second, side, sheet);
  });
  std::vector<double> aspects(tiles.size(), 1);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    if (!pictures[i].pixels.empty())
      aspects[tiles[i].second] = Rounded(double(pictures[i].shape.width) / pictures[i].shape.height);
  }
  return {{"side", side}, {"columns", kSheetColumns}, {"aspects", aspects}, {"source", JpegDataUri(sheet)}};
}

std::string Page::Render(Progress& progress) {
  if (subject_.skipped > 0) AddFigure(subject_.skipped, "could not be used; see skipped.csv");
  if (!tile_of_row_.empty()) data["sheet"] = DrawSheet(progress);
  std::string json;
  for (const char c : data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    if (c == '<') {
      json += "\\u003c";  // So that no label can end the script element.
    } else {
      json += c;
    }
  }
  return fmt::format(fmt::runtime(kReportHtml), fmt::arg("css", kReportCss), fmt::arg("js", kReportJs),
                     fmt::arg("data", json));
}

std::string Shorten(const std::string& text) {
  constexpr std::size_t kEnd = 50;
  if (text.size() <= 2 * kEnd + 3) return text;
  const auto start_of_letter = [&](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(text[at]) & 0xC0) == 0x80) --at;
    return at;
  };
  return text.substr(0, start_of_letter(kEnd)) + "\u2026" + text.substr(start_of_letter(text.size() - kEnd));
}

std::vector<Index> Spread(std::span<const Index> values, Index count) {
  count = std::min(count, std::ssize(values));
  std::vector<Index> chosen;
  for (Index i = 0; i < count; ++i)
    chosen.push_back(values[i * (std::ssize(values) - 1) / std::max<Index>(1, count - 1)]);
  return chosen;
}

double Rounded(double value) { return std::round(1000 * value) / 1000; }

}  // namespace fewsight
