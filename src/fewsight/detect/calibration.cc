#include "fewsight/detect/calibration.h"

namespace fewsight {
namespace {

std::vector<Judged> Judge(const DetectionDataset& dataset, std::span<const HeldOut> held_out, int label,
                          float Detection::* by, Index& true_boxes) {
  std::vector<Judged> judged;
  for (const auto& [photo, found] : held_out) {
    const std::vector<GroundTruthBox>& truth = dataset.photos[photo].boxes;
    true_boxes += std::ranges::count_if(
        truth, [&](const GroundTruthBox& object) { return object.label == label && object.counts(); });
    std::vector<Box> boxes;
    std::vector<float> values;
    for (const Detection& one : found) {
      if (one.label != label) continue;
      boxes.push_back(one.box);
      values.push_back(one.*by);
    }
    const std::vector<Verdict> verdicts = JudgeBoxes(boxes, truth, label, 0.5, Protocol::kVoc);
    for (std::size_t i = 0; i < boxes.size(); ++i) judged.push_back({values[i], verdicts[i]});
  }
  return judged;
}

}  // namespace

Calibration FitCalibration(const DetectionDataset& dataset, int label, std::span<HeldOut> held_out) {
  Index true_boxes = 0;
  const std::vector<Judged> judged = Judge(dataset, held_out, label, &Detection::score, true_boxes);
  std::vector<float> scores = {-1.5F, 1.5F};  // A prior, for when all or none are right.
  std::vector<float> right = {0, 1};
  for (const auto& [score, verdict] : judged) {
    if (verdict == Verdict::kIgnored) continue;
    scores.push_back(score);
    right.push_back(verdict == Verdict::kRight ? 1 : 0);
  }
  constexpr float kMinSlope = 0.5F;  // So that confidence keeps the order of the scores.
  constexpr float kMinThreshold =
      0.2F;  // Lower would list mostly false alarms for a class that was hardly learnt.
  Logistic confidence = FitLogistic(scores, right);
  confidence.slope = std::max(confidence.slope, kMinSlope);
  for (HeldOut& photo : held_out) {
    for (Detection& one : photo.found) {
      if (one.label == label) one.confidence = confidence(one.score);
    }
  }
  // For calibrated confidence the best threshold is half the best F1, which is steadier than the point
  // itself.
  double best = 0;
  for (const PrecisionPoint& point : PrecisionCurve(judged, true_boxes)) best = std::max(best, point.f1());
  return {.confidence = confidence,
          .threshold = std::clamp(static_cast<float>(best / 2), kMinThreshold, 0.5F)};
}

std::vector<PrecisionPoint> CurveOf(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                                    int label, float Detection::* by) {
  Index true_boxes = 0;
  std::vector<Judged> judged = Judge(dataset, held_out, label, by, true_boxes);
  return PrecisionCurve(std::move(judged), true_boxes);
}

}  // namespace fewsight
