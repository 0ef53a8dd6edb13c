#include "fewsight/detect/nms.h"

#include "fewsight/math/rows.h"

namespace fewsight {

std::vector<Index> NonMaxSuppression(std::span<const Detection> found, double max_iou, Index max_count) {
  std::vector<float> scores;
  for (const Detection& one : found) scores.push_back(one.score);
  std::vector<Index> kept;
  for (const Index i : Largest(scores, std::ssize(scores))) {
    if (std::ssize(kept) == max_count) break;
    if (std::ranges::none_of(kept,
                             [&](Index better) { return found[better].box.IoU(found[i].box) > max_iou; }))
      kept.push_back(i);
  }
  return kept;
}

void PenaliseNested(std::vector<Detection>& found) {
  constexpr double kHarmless = 0.4;  // Of the smaller box. Higher spares objects that touch, and more parts.
  constexpr float kGood = -0.5F;     // The score from which a box puts those in it into doubt.
  for (Index i = std::ssize(found) - 1; i > 0; --i) {
    double doubt = 0;
    for (Index j = 0; j < i && found[j].score > kGood; ++j) {
      const Box& box = found[i].box;
      const double shared = box.Intersection(found[j].box).area() / std::min(box.area(), found[j].box.area());
      doubt = std::max(doubt, (shared - kHarmless) * std::min(1.0F, found[j].score - kGood));
    }
    found[i].score -= static_cast<float>(doubt);
  }
  std::ranges::stable_sort(found, std::greater(), &Detection::score);
}

}  // namespace fewsight
