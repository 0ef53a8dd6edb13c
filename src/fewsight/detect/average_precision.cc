#include "fewsight/detect/average_precision.h"

#include <algorithm>
#include <tuple>

namespace fewsight {

std::vector<Verdict> JudgeBoxes(std::span<const Box> found, std::span<const GroundTruthBox> truth, int label,
                                double min_iou, Protocol protocol, std::vector<bool>* taken) {
  std::vector<bool> used(truth.size());
  std::vector<Verdict> verdicts;
  for (const Box& box : found) {
    Index best = -1;
    std::pair<bool, double> best_claim(
        false, min_iou);  // For COCO, a box that counts comes before any that does not.
    for (Index t = 0; t < std::ssize(truth); ++t) {
      const double overlap = truth[t].IoU(box);
      if (!truth[t].IsOf(label) || overlap < min_iou ||
          (protocol == Protocol::kCoco && used[t] && !truth[t].crowd))
        continue;
      const std::pair claim(protocol == Protocol::kCoco ? truth[t].counts() : !truth[t].crowd, overlap);
      if (claim >= best_claim) std::tie(best, best_claim) = std::pair(t, claim);
    }
    verdicts.push_back(best < 0                ? Verdict::kFalse
                       : !truth[best].counts() ? Verdict::kIgnored
                       : used[best]            ? Verdict::kFalse
                                               : Verdict::kRight);
    if (best >= 0) used[best] = true;
  }
  if (taken != nullptr) *taken = std::move(used);
  return verdicts;
}

std::vector<PrecisionPoint> PrecisionCurve(std::vector<Judged> judged, Index true_boxes) {
  std::ranges::stable_sort(judged, std::greater(), &Judged::confidence);
  std::vector<PrecisionPoint> curve;
  double right = 0;
  for (const auto& [confidence, verdict] : judged) {
    if (verdict == Verdict::kIgnored) continue;
    right += verdict == Verdict::kRight ? 1 : 0;
    curve.push_back({confidence, right / static_cast<double>(std::max<Index>(1, true_boxes)),
                     right / static_cast<double>(curve.size() + 1)});
  }
  return curve;
}

double AveragePrecision(std::span<const PrecisionPoint> curve, Protocol protocol) {
  std::vector<double> best(curve.size() + 1);  // From each point on.
  for (Index i = std::ssize(curve) - 1; i >= 0; --i) best[i] = std::max(best[i + 1], curve[i].precision);
  double sum = 0;
  if (protocol == Protocol::kVoc) {
    for (std::size_t i = 0; i < curve.size(); ++i)
      sum += best[i] * (curve[i].recall - (i > 0 ? curve[i - 1].recall : 0));
    return sum;
  }
  for (int step = 0; step <= 100; ++step)
    sum += best[std::ranges::lower_bound(curve, step * 0.01, {}, &PrecisionPoint::recall) - curve.begin()];
  return sum / 101;
}

}  // namespace fewsight
