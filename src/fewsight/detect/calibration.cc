#include "fewsight/detect/calibration.h"

namespace fewsight {
namespace {

std::vector<Judged> Judge(const DetectionDataset& dataset, std::span<const HeldOut> held_out, int label,
                          float Detection::* by, Index& true_boxes) {
  std::vector<Judged> judged;
  for (const auto& [photo, found] : held_out) {
    const std::vector<GroundTruthBox>& truth = dataset.photos[photo].boxes;
    true_boxes += dataset.photos[photo].Count(label);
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

// Scores, and how likely each is to be right.
struct Evidence {
  std::vector<float> scores = {-1.5F, 1.5F};  // A prior, for when all or none are right.
  std::vector<float> right = {0, 1};

  void Add(std::span<const Judged> judged) {
    for (const auto& [score, verdict] : judged) {
      if (verdict == Verdict::kIgnored) continue;
      scores.push_back(score);
      right.push_back(verdict == Verdict::kRight ? 1 : 0);
    }
  }
};

constexpr float kMinThreshold =
    0.2F;  // Lower would list mostly false alarms for a class that was hardly learnt.
constexpr float kMaxThreshold = 0.5F;  // What is more likely right than wrong is always listed.

// For calibrated confidence that is half the best F1, which is steadier than the point itself.
float ThresholdOfBestF1(std::span<const PrecisionPoint> curve) {
  double best = 0;
  for (const PrecisionPoint& point : curve) best = std::max(best, point.f1());
  return static_cast<float>(best / 2);
}

// Where there are as many detections as objects, so that false alarms make up for misses.
float ThresholdOfTrueCount(std::span<const PrecisionPoint> curve, Index objects) {
  const auto confidence = [&](Index i) {
    return i < 0 ? 1 : i < std::ssize(curve) ? curve[i].confidence : 0;
  };
  return (confidence(objects - 1) + confidence(objects)) / 2;
}

enum class Aim { kF1, kCounts };

Calibration Fit(const DetectionDataset& dataset, int label, Evidence evidence, Aim aim,
                std::span<HeldOut> held_out) {
  Index true_boxes = 0;
  const std::vector<Judged> judged = Judge(dataset, held_out, label, &Detection::score, true_boxes);
  evidence.Add(judged);
  constexpr float kMinSlope = 0.5F;  // So that confidence keeps the order of the scores.
  Logistic confidence = FitLogistic(evidence.scores, evidence.right);
  confidence.slope = std::max(confidence.slope, kMinSlope);
  for (HeldOut& photo : held_out) {
    for (Detection& one : photo.found) {
      if (one.label == label) one.confidence = confidence(one.score);
    }
  }
  const float threshold =
      aim == Aim::kF1
          ? ThresholdOfBestF1(PrecisionCurve(judged, true_boxes))
          : ThresholdOfTrueCount(CurveOf(dataset, held_out, label, &Detection::confidence), true_boxes);
  return {.confidence = confidence, .threshold = std::clamp(threshold, kMinThreshold, kMaxThreshold)};
}

}  // namespace

Calibration FitCalibration(const DetectionDataset& dataset, int label, std::span<HeldOut> held_out) {
  return Fit(dataset, label, {}, Aim::kF1, held_out);
}

std::vector<Calibration> FitCalibrationsTogether(const DetectionDataset& dataset,
                                                 std::span<HeldOut> held_out) {
  constexpr int kBorrowed = 40;   // Made-up detections on the common curve. More steady a class, and blur it.
  constexpr float kReach = 2.5F;  // Of their scores, to either side of 0.
  std::vector<Calibration> classes(dataset.classes.size(), {.confidence = {.slope = 2}});
  if (held_out.empty()) return classes;
  Evidence all;
  Index true_boxes = 0;
  for (int label = 0; label < std::ssize(classes); ++label)
    all.Add(Judge(dataset, held_out, label, &Detection::score, true_boxes));
  const Logistic common = FitLogistic(all.scores, all.right);
  Evidence prior;
  for (int i = 0; i < kBorrowed; ++i)
    prior.right.push_back(common(prior.scores.emplace_back(kReach * (float(2 * i + 1) / kBorrowed - 1))));
  for (int label = 0; label < std::ssize(classes); ++label)
    classes[label] = Fit(dataset, label, prior, Aim::kCounts, held_out);
  return classes;
}

double CountingError(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                     std::span<const Calibration> classes) {
  Index wrong = 0;
  Index objects = 0;
  for (const auto& [photo, found] : held_out) {
    const AnnotatedImage& truth = dataset.photos[photo];
    for (int label = 0; label < std::ssize(classes); ++label) {
      std::vector<Box> boxes;
      for (const Detection& one : found) {
        if (one.label == label && one.confidence >= classes[label].threshold) boxes.push_back(one.box);
      }
      const Index ignored =
          std::ranges::count(JudgeBoxes(boxes, truth.boxes, label, 0.5, Protocol::kVoc), Verdict::kIgnored);
      wrong += std::abs(std::ssize(boxes) - ignored - truth.Count(label));
      objects += truth.Count(label);
    }
  }
  return static_cast<double>(wrong) / static_cast<double>(std::max<Index>(1, objects));
}

std::vector<PrecisionPoint> CurveOf(const DetectionDataset& dataset, std::span<const HeldOut> held_out,
                                    int label, float Detection::* by) {
  Index true_boxes = 0;
  std::vector<Judged> judged = Judge(dataset, held_out, label, by, true_boxes);
  return PrecisionCurve(std::move(judged), true_boxes);
}

}  // namespace fewsight
