#include "fewsight/jobs/detect_report.h"

#include <fmt/core.h>

#include <numeric>

#include "fewsight/math/quantile.h"
#include "fewsight/math/rows.h"
#include "fewsight/report/page.h"

namespace fewsight {
namespace {

using nlohmann::json;

constexpr int kPictureSide = 512;  // With these two counts, about the pixels of any other report.
constexpr Index kShownPhotos = 12;
constexpr Index kShownMistakes = 8;
constexpr std::size_t kBoxesOnPicture = 300;
constexpr Index kCountedPhotos = 300;
constexpr Index kShownPairs = 60;
constexpr Index kShownClasses = 20;

struct DrawnBox {
  Box box;
  int label = 0;
  bool missed = false;
};

// The photos on the page. Where the boxes would be too small to judge, it shows the part that has most of
// them.
class Gallery {
 public:
  Gallery(const Subject& photos, const Items& items, std::span<const Scanned> scanned)
      : subject_(photos), scanned_(scanned) {
    subject_.name = [&](Index i) { return photos.name(shown_[i].first); };
    if (photos.picture)
      subject_.picture = [&](Index i, int side) {
        const auto& [row, part] = shown_[i];
        return part ? items.AsExtractor().Picture(scanned_[row].item, {.box = part}, side)
                    : photos.picture(row, side);
      };
  }

  const Subject& subject() const { return subject_; }  // Its rows are the pictures that were added.

  // A box is [x, y, width, height] in shares of the picture, the class, and whether it is a miss.
  json Add(Index row, std::span<const DrawnBox> boxes, Page& page) {
    const ImageShape shape = scanned_[row].shape;
    const Box frame{0, 0, double(shape.width), double(shape.height)};
    const Box part = scanned_[row].seconds ? frame : ChoosePart(frame, boxes);
    shown_.emplace_back(row, part == frame ? std::nullopt : std::optional(part));
    json item = page.PicturedItem(std::ssize(shown_) - 1);
    item.update({{"boxes", json::array()}, {"part", part != frame}});
    for (const auto& [box, label, missed] : boxes) {
      const Box own = box.Intersection(part);
      if (own.area() > 0 && item["boxes"].size() < kBoxesOnPicture)
        item["boxes"].push_back({Rounded((own.x - part.x) / part.width),
                                 Rounded((own.y - part.y) / part.height), Rounded(own.width / part.width),
                                 Rounded(own.height / part.height), label, missed});
    }
    return item;
  }

 private:
  static Box ChoosePart(const Box& frame, std::span<const DrawnBox> boxes) {
    constexpr double kBoxesAcross = 24;  // Of the median size. Fewer are easier to judge, and show less.
    std::vector<float> sizes;
    for (const DrawnBox& one : boxes) sizes.push_back(static_cast<float>(std::sqrt(one.box.area())));
    const double side = std::ceil(kBoxesAcross * std::max(1.0F, Median(sizes)));
    const double width = std::min(side, frame.width);
    const double height = std::min(side, frame.height);
    Box best = frame;
    Index most = 0;
    for (const DrawnBox& one : boxes.first(std::min(boxes.size(), kBoxesOnPicture))) {
      const Box part{
          std::floor(std::clamp(one.box.x + (one.box.width - width) / 2, 0.0, frame.width - width)),
          std::floor(std::clamp(one.box.y + (one.box.height - height) / 2, 0.0, frame.height - height)),
          width, height};
      const Index count = std::ranges::count_if(
          boxes, [&](const DrawnBox& other) { return other.box.Intersection(part).area() > 0; });
      if (count > most) std::tie(best, most) = std::pair(part, count);
    }
    return best;
  }

  Subject subject_;
  std::span<const Scanned> scanned_;
  std::vector<std::pair<Index, std::optional<Box>>> shown_;  // A row, and any part of it.
};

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
                 Gallery& gallery, Page& page) {
  Index misses = 0;
  Index alarms = 0;
  std::vector<std::pair<Index, std::vector<DrawnBox>>> photos;  // By their rows.
  std::vector<float> counts;
  for (const auto& [photo, found] : training.held_out) {
    const std::vector<GroundTruthBox>& truth = training.dataset.photos[photo].boxes;
    const Index row =
        std::ranges::lower_bound(scanned, training.items[photo], {}, &Scanned::item) - scanned.begin();
    std::vector<DrawnBox> drawn;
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
        drawn.push_back({boxes[i], label});
        ++alarms;
      }
      for (std::size_t t = 0; t < truth.size(); ++t) {
        if (taken[t] || truth[t].label != label || !truth[t].counts()) continue;
        drawn.push_back({.box = truth[t].box, .label = label, .missed = true});
        ++misses;
      }
    }
    counts.push_back(row < std::ssize(scanned) ? static_cast<float>(drawn.size()) : 0);
    photos.emplace_back(row, std::move(drawn));
  }
  for (const Index i : Largest(counts, kShownMistakes)) {
    if (counts[i] > 0) page.data["mistakes"].push_back(gallery.Add(photos[i].first, photos[i].second, page));
  }
  page.AddFigure(misses, fmt::format("misses on {} held-out photos", training.held_out.size()));
  page.AddFigure(alarms, "false alarms on them");
  page.AddFigure(
      fmt::format("{:.0f}%", 100 * CountingError(training.dataset, training.held_out, detector.classes)),
      "error in their counts");
}

}  // namespace

std::string RenderDetectionReport(const Subject& subject, const Items& items, const Model& model,
                                  std::span<const Scanned> scanned, const TrainingFindings* training,
                                  Progress& progress) {
  const auto& detector = model.As<Detector>();
  const auto* const hog = std::get_if<HogScanner>(&detector.scanner);
  Gallery gallery(subject, items, scanned);
  Page page(gallery.subject(), kPictureSide);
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
  for (Index label = 0; label < std::ssize(totals); ++label) {
    json entry = {
        {"name", Shorten(model.classes[label])}, {"count", totals[label]}, {"templates", json::array()}};
    if (hog != nullptr && label < kShownClasses) {
      entry["mirrored"] = hog->classes[label].mirrored;
      for (const Template& one : hog->classes[label].templates)
        entry["templates"].push_back(DrawTemplate(one, hog->channels));
    }
    page.data["objects"].push_back(std::move(entry));
  }
  for (const Index row : Spread(occupied, kShownPhotos)) {
    std::vector<DrawnBox> drawn;
    for (const Finding& one : scanned[row].found) drawn.push_back({*one.box, one.label});
    page.data["detected"].push_back(gallery.Add(row, drawn, page));
  }
  for (const Index row : Largest(counts, kCountedPhotos)) {
    std::vector<Index> own(std::min(kShownClasses, std::ssize(totals)));
    for (int label = 0; label < std::ssize(own); ++label)
      own[label] = std::ranges::count(scanned[row].found, label, &Finding::label);
    page.data["counted"].push_back({{"id", Shorten(subject.name(row))}, {"counts", own}});
  }
  if (training != nullptr && !training->held_out.empty()) {
    AddCurves(detector, *training, page);
    AddMistakes(detector, scanned, *training, gallery, page);
  }
  return page.Render(progress);
}

}  // namespace fewsight
