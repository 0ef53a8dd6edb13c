#include "fewsight/jobs/detect_report.h"

#include <fmt/core.h>

#include <numeric>

#include "fewsight/math/rows.h"
#include "fewsight/report/page.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr Index kShownPhotos = 20;
constexpr Index kShownMistakes = 15;
constexpr Index kCountedPhotos = 300;
constexpr Index kShownPairs = 60;
constexpr Index kShownClasses = 20;

// [x, y, width, height] in shares, the class, and whether it is a miss.
void AddBox(const Box& box, ImageShape shape, int label, bool missed, json& item) {
  const Box relative = box.Scaled(1.0 / shape.width, 1.0 / shape.height);
  if (item["boxes"].size() < 300)
    item["boxes"].push_back({Rounded(relative.x), Rounded(relative.y), Rounded(relative.width),
                             Rounded(relative.height), label, missed});
}

// For each cell, how much each of nine edge directions speaks for the object; and the strongest pairs of
// cells.
json DrawTemplate(const Template& model, const Channels& channels) {
  json drawn = {{"across", model.shape.cols}, {"down", model.shape.rows}, {"pairs", json::array()}};
  for (Index cell = 0; cell < model.shape.cols * model.shape.rows; ++cell) {
    const auto weight = [&](Index channel) {
      return model.weights[(cell / model.shape.cols * channels.count() + channel) * model.shape.cols +
                           cell % model.shape.cols];
    };
    for (Index bin = 0; bin < 9; ++bin)
      drawn["edges"].push_back(
          std::lround(1000 * std::max(0.0F, weight(bin) + weight(9 + bin) + weight(18 + bin))));
  }
  const std::span weights = std::span(model.weights).subspan(model.shape.CellValues(channels));
  std::vector<float> sizes;
  for (const float weight : weights) sizes.push_back(std::abs(weight));
  const std::vector<std::pair<int, int>> pairs = CellPairs(model.shape);
  for (const Index pair : Largest(sizes, kShownPairs)) {
    if (sizes[pair] > 0) drawn["pairs"].push_back({pairs[pair].first, pairs[pair].second, weights[pair] > 0});
  }
  drawn["kept"] = Rounded(1 - double(std::ranges::count(model.weights, 0)) / double(model.weights.size()));
  return drawn;
}

void AddCurves(const Detector& detector, const TrainingFindings& training, Page& page) {
  for (int label = 0; label < std::min(kShownClasses, std::ssize(detector.classes)); ++label) {
    const std::vector<PrecisionPoint> curve =
        CurveOf(training.dataset, training.held_out, label, &Detection::confidence);
    json entry = {{"precision", Rounded(AveragePrecision(curve, Protocol::kVoc))},
                  {"points", json::array()},
                  {"mark", {0, 1}}};
    for (std::size_t i = 0; i < curve.size(); ++i) {
      const json point = {Rounded(curve[i].recall), Rounded(curve[i].precision)};
      if (i == 0 || std::floor(200 * curve[i].recall) > std::floor(200 * curve[i - 1].recall))
        entry["points"].push_back(point);
      if (curve[i].confidence >= detector.classes[label].threshold) entry["mark"] = point;
    }
    page.data["curves"].push_back(std::move(entry));
  }
}

void AddMistakes(const Detector& detector, std::span<const Scanned> scanned, const TrainingFindings& training,
                 Page& page) {
  Index misses = 0;
  Index alarms = 0;
  std::vector<json> photos;
  std::vector<float> counts;
  for (const auto& [photo, found] : training.held_out) {
    const auto& [shape, truth] = training.dataset.photos[photo];
    json item = {{"row", std::ranges::lower_bound(scanned, training.items[photo], {}, &Scanned::item) -
                             scanned.begin()},
                 {"boxes", json::array()}};
    for (int label = 0; label < std::ssize(detector.classes); ++label) {
      std::vector<Box> boxes;
      for (const Detection& one : found) {
        if (one.label == label && one.confidence >= detector.classes[label].threshold)
          boxes.push_back(one.box);
      }
      std::vector<bool> taken;
      const std::vector<Verdict> verdicts = JudgeBoxes(boxes, truth, label, 0.5, Protocol::kVoc, &taken);
      for (std::size_t i = 0; i < boxes.size(); ++i) {
        if (verdicts[i] != Verdict::kFalse) continue;
        AddBox(boxes[i], shape, label, /*missed=*/false, item);
        ++alarms;
      }
      for (std::size_t t = 0; t < truth.size(); ++t) {
        if (taken[t] || truth[t].label != label || !truth[t].counts()) continue;
        AddBox(truth[t].box, shape, label, /*missed=*/true, item);
        ++misses;
      }
    }
    counts.push_back(item["row"] < scanned.size() ? static_cast<float>(item["boxes"].size()) : 0);
    photos.push_back(std::move(item));
  }
  for (const Index i : Largest(counts, kShownMistakes)) {
    if (counts[i] == 0) break;
    photos[i].update(page.PicturedItem(photos[i]["row"]));
    page.data["mistakes"].push_back(std::move(photos[i]));
  }
  page.AddFigure(misses, fmt::format("misses on {} held-out photos", training.held_out.size()));
  page.AddFigure(alarms, "false alarms on them");
}

}  // namespace

std::string RenderDetectionReport(const Subject& subject, const Model& model,
                                  std::span<const Scanned> scanned, const TrainingFindings* training,
                                  Progress& progress) {
  const auto& detector = model.As<Detector>();
  const auto& scanner = std::get<HogScanner>(detector.scanner);
  Page page(subject, /*largest_tile=*/240);
  std::vector<Index> totals(detector.classes.size());
  std::vector<float> counts;
  std::vector<Index> occupied;
  for (const Scanned& one : scanned) {
    for (const Finding& each : one.found) ++totals[each.label];
    if (!one.found.empty()) occupied.push_back(std::ssize(counts));
    counts.push_back(static_cast<float>(one.found.size()));
  }
  page.AddFigure(subject.rows, "photos and frames");
  page.AddFigure(std::accumulate(totals.begin(), totals.end(), Index{0}),
                 fmt::format("detections in {} of them", occupied.size()));
  for (const HogClass& one : scanner.classes) {
    json entry = {{"name", Shorten(model.classes[page.data["objects"].size()])},
                  {"count", totals[page.data["objects"].size()]},
                  {"mirrored", one.mirrored},
                  {"templates", json::array()}};
    for (std::size_t t = 0; t < one.templates.size() && std::ssize(page.data["objects"]) < kShownClasses; ++t)
      entry["templates"].push_back(DrawTemplate(one.templates[t], scanner.channels));
    page.data["objects"].push_back(std::move(entry));
  }
  for (const Index row : Spread(occupied, kShownPhotos)) {
    json item = page.PicturedItem(row);
    for (const Finding& one : scanned[row].found)
      AddBox(*one.box, scanned[row].shape, one.label, /*missed=*/false, item);
    page.data["detected"].push_back(std::move(item));
  }
  for (const Index row : Largest(counts, kCountedPhotos)) {
    std::vector<Index> own(std::min(kShownClasses, std::ssize(totals)));
    for (int label = 0; label < std::ssize(own); ++label)
      own[label] = std::ranges::count(scanned[row].found, label, &Finding::label);
    page.data["counted"].push_back({{"id", page.Item(row)["id"]}, {"counts", own}});
  }
  if (training != nullptr && !training->held_out.empty()) {
    AddCurves(detector, *training, page);
    AddMistakes(detector, scanned, *training, page);
  }
  return page.Render(progress);
}

}  // namespace fewsight
