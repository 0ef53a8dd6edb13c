#include "fewsight/jobs/score_report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace fewsight {
namespace {

using Json = nlohmann::ordered_json;

Json Share(const Tally& tally) { return tally.total > 0 ? Json(tally.share()) : Json(); }

std::string Percent(const Tally& tally) {
  return tally.total > 0 ? fmt::format("{:.1f}%", 100 * tally.share()) : "-";
}

Json ScoresAsJson(const Scores& scores) {
  Json json = {{"accuracy", scores.all.share()},
               {"interval", scores.all.Interval()},
               {"right", scores.all.right},
               {"scored", scores.all.total},
               {"mean_recall", scores.MeanRecall()},
               {"confident", {{"count", scores.confident.total}, {"accuracy", Share(scores.confident)}}},
               {"unanswered", scores.unanswered},
               {"unknown", scores.unknown},
               {"given", scores.given},
               {"missing", scores.missing}};
  for (const ClassScore& score : scores.classes) {
    json["classes"][score.name] = {{"count", score.recall.total},
                                   {"recall", Share(score.recall)},
                                   {"precision", Share(score.precision)}};
  }
  return json;
}

std::string NotScored(const Scores& scores) {
  std::string text;
  if (scores.unknown > 0)
    text += fmt::format("Not scored: {} that the truth does not label\n", scores.unknown);
  if (scores.given > 0) text += fmt::format("Not scored: {} that a person labelled\n", scores.given);
  if (scores.missing > 0)
    text += fmt::format("Not scored: {} in the truth that are not in the results\n", scores.missing);
  return text;
}

std::string FormatGrouping(const Scores& scores, bool as_json) {
  const auto& [precision, recall, f1, adjusted_rand, mutual_information] = *scores.grouping;
  const Json json = {{"f1", f1},
                     {"precision", precision},
                     {"recall", recall},
                     {"ari", adjusted_rand},
                     {"nmi", mutual_information},
                     {"scored", scores.all.total},
                     {"unknown", scores.unknown},
                     {"missing", scores.missing}};
  if (as_json) return json.dump(2) + "\n";
  return fmt::format(
      "Pairwise F1: {:.3f} (precision {:.3f}, recall {:.3f}; {} items)\nAdjusted Rand index: "
      "{:.3f}\nNormalised mutual information: {:.3f}\n{}",
      f1, precision, recall, scores.all.total, adjusted_rand, mutual_information, NotScored(scores));
}

std::string FormatRanking(const RankingScores& sums, bool as_json) {
  const auto n = static_cast<double>(sums.items);
  const Json json = {{"one_error", sums.one_error / n},
                     {"coverage", sums.coverage / n},
                     {"average_precision", sums.average_precision / n},
                     {"scored", sums.items}};
  if (as_json) return json.dump(2) + "\n";
  return fmt::format("One-error: {:.3f}\nCoverage: {:.2f}\nAverage precision: {:.3f} ({} items)\n",
                     sums.one_error / n, sums.coverage / n, sums.average_precision / n, sums.items);
}

std::string FormatPrecisions(std::span<const ClassPrecision> classes, bool as_json) {
  ClassPrecision mean;
  Json each;
  std::string lines;
  for (const auto& [name, boxes, voc, coco, coco_half] : classes) {
    const auto count = static_cast<double>(classes.size());
    mean = {"", mean.boxes + boxes, mean.voc + voc / count, mean.coco + coco / count,
            mean.coco_half + coco_half / count};
    each[name] = {{"count", boxes}, {"ap", voc}, {"coco_ap", coco}, {"coco_ap50", coco_half}};
    lines += fmt::format("{:8} {:7.3f} {:8.3f}  {}\n", boxes, voc, coco, name);
  }
  if (as_json)
    return Json{{"ap", mean.voc}, {"coco_ap", mean.coco}, {"coco_ap50", mean.coco_half}, {"classes", each}}
               .dump(2) +
           "\n";
  return fmt::format(
      "VOC AP at IoU 0.5: {:.3f}\nCOCO AP: {:.3f} ({:.3f} at IoU 0.5)\n\n   boxes  VOC AP  COCO AP  "
      "class\n{}",
      mean.voc, mean.coco, mean.coco_half, lines);
}

}  // namespace

std::string FormatScores(const Scores& scores, bool as_json) {
  if (!scores.detection.empty()) return FormatPrecisions(scores.detection, as_json);
  if (scores.ranking) return FormatRanking(*scores.ranking, as_json);
  if (scores.grouping) return FormatGrouping(scores, as_json);
  if (as_json) return ScoresAsJson(scores).dump(2) + "\n";
  const auto [low, high] = scores.all.Interval();
  std::string text =
      fmt::format("Accuracy: {} ({} of {}; 95% interval {:.1f}% to {:.1f}%)\nMean over classes: {:.1f}%\n",
                  Percent(scores.all), scores.all.right, scores.all.total, 100 * low, 100 * high,
                  100 * scores.MeanRecall());
  if (scores.confident.total > 0) {
    text += fmt::format("At confidence 0.9 or more: {} of the answers, {} right\n",
                        Percent({scores.confident.total, scores.all.total}), Percent(scores.confident));
  }
  if (scores.unanswered > 0)
    text += fmt::format("Counted as wrong: {} that got no label\n", scores.unanswered);
  text += NotScored(scores);
  text += "\n   items   recall  precision  class\n";
  for (const ClassScore& score : scores.classes) {
    text += fmt::format("{:8} {:>8} {:>10}  {}\n", score.recall.total, Percent(score.recall),
                        Percent(score.precision), score.name);
  }
  return text;
}

}  // namespace fewsight
