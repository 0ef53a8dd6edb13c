#include "fewsight/detect/hog/scanner.h"

#include <cmath>

#include "fewsight/detect/hog/parameters.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// The finest and the coarsest that any class needs.
SizeRange Scales(const HogScanner& scanner, ImageShape photo) {
  SizeRange scales{HUGE_VAL, 0};
  for (const HogClass& one : scanner.classes) {
    for (const Template& model : one.templates) {
      scales.min = std::min(scales.min, ScaleFor(scanner.SizesIn(photo, one).max, model.shape));
      scales.max = std::max(scales.max, ScaleFor(scanner.SizesIn(photo, one).min, model.shape));
    }
  }
  return {std::min(scales.min, kTemplates.max_enlarged), std::min(scales.max, kTemplates.max_enlarged)};
}

void RescoreBest(const HogScanner& scanner, const Rescorer& rescorer, const Photo& photo,
                 std::vector<Detection>& found) {
  Matrix descriptions(CountToRescore(found, scanner.has_network()), std::ssize(rescorer.centre));
  for (Index i = 0; i < descriptions.rows(); ++i) {
    Box& box = found[i].box;
    std::vector<float> description;
    if (scanner.has_network()) {
      const RoiTokens roi = ExtractRoi(scanner.network, photo, box);
      if (!rescorer.inside.empty()) box = RefineBox(roi, rescorer.inside, box);
      description = DescribeBox(roi, box);
    } else {
      description = DescribeBox(photo, scanner.channels.palette, box);
    }
    Require(description.size() == rescorer.centre.size(), "a model needs the features that it was learnt on");
    std::ranges::copy(description, descriptions.row(i).begin());
  }
  Rescore(rescorer, rescorer.Score(std::move(descriptions)), found);
}

}  // namespace

void Rescore(const Rescorer& rescorer, std::span<const float> second_scores, std::vector<Detection>& found) {
  for (std::size_t i = 0; i < found.size(); ++i)
    found[i].score = std::lerp(
        found[i].score, i < second_scores.size() ? second_scores[i] : kRescoring.unscored, rescorer.share);
  std::vector<Detection> kept;
  for (const Index i :
       NonMaxSuppression(found, rescorer.inside.empty() ? 1 : kRescoring.nms_iou, std::ssize(found)))
    kept.push_back(found[i]);
  found = std::move(kept);
}

SizeRange HogScanner::SizesIn(ImageShape photo, const HogClass& of) const {
  const double side = std::max(photo.width, photo.height);
  return {of.sizes.min * std::min(1.0, side / photo_sides.min),
          of.sizes.max * std::max(1.0, side / photo_sides.max)};
}

// The curvature, and any rescoring, need twice the pixels of the cells.
int HogScanner::MinSide(ImageShape photo) const {
  return static_cast<int>(std::ceil(std::min(photo.width, photo.height) *
                                    std::min(1.0, (has_network() ? 4 : 1.5) * Scales(*this, photo).max)));
}

Pyramid HogScanner::BuildPyramid(const Photo& photo) const {
  const SizeRange scales = Scales(*this, photo.shape());
  return {photo, channels, scales.max, scales.min};
}

void HogScanner::Prepare(Progress& progress) const {
  if (has_network()) network.Prepare(progress, /*tokens=*/true);
}

std::vector<Detection> HogScanner::Detect(const Photo& photo) const {
  const Pyramid pyramid = BuildPyramid(photo);
  std::vector<Detection> all;
  for (int label = 0; label < std::ssize(classes); ++label) {
    const HogClass& one = classes[label];
    std::vector<Detection> found = FindObjects(pyramid, channels, one.templates, SizesIn(photo.shape(), one),
                                               photo.frame(), /*vote=*/method == Method::kDefault);
    if (one.rescorer && !found.empty()) RescoreBest(*this, *one.rescorer, photo, found);
    if (method == Method::kDefault) PenaliseNested(found);
    for (const Detection& each : found) all.push_back({.box = each.box, .score = each.score, .label = label});
  }
  return all;
}

}  // namespace fewsight
