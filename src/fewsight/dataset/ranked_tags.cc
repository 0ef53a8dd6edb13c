#include "fewsight/dataset/ranked_tags.h"

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/table.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr std::string_view kTag[] = {"tag"};
constexpr std::string_view kScore[] = {"score"};

}  // namespace

std::string FormatRankedTags(std::span<const std::string> ids, std::span<const std::string> tags,
                             MatrixView scores) {
  std::string csv = "id,tag,score\n";
  for (Index i = 0; i < scores.rows(); ++i) {
    if (std::ranges::max(scores.row(i)) <= 0) continue;
    for (const Index tag : Largest(scores.row(i), 300))
      AppendCsvRow(csv, {ids[i], tags[tag], fmt::format("{:.5g}", scores(i, tag))});
  }
  return csv;
}

bool IsRankedTags(const Path& path) {
  const InputFile head(path.string(), InputFile(path).Head(1000));
  const std::string text = Lower(head.All());
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    if (line.find("label") != std::string_view::npos) return false;
    if (line.find("tag") != std::string_view::npos && line.find("score") != std::string_view::npos)
      return true;
  }
  return false;
}

std::map<std::string, std::map<std::string, float>> ReadRankedTags(const Path& path) {
  const Table table = ReadTable(InputFile(path), {kIdColumn, kTag, kScore});
  const Index id = *table.Find(kIdColumn);
  const Index tag = *table.Find(kTag);
  const Index score = *table.Find(kScore);
  std::map<std::string, std::map<std::string, float>> ranked;
  for (const Record& row : table.rows) {
    const std::optional<double> value = ParseTypedNumber(row[score]);
    if (!value)
      throw InputError("{}: the score {} is not a number. Correct it.", table.Place(row), Quote(row[score]));
    ranked[std::string(row[id])][std::string(row[tag])] = static_cast<float>(*value);
  }
  return ranked;
}

}  // namespace fewsight
