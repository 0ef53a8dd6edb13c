#include "fewsight/detect/clicks.h"

#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

// A side, as a share of the photo's. Larger forgives careless clicks, and joins objects that are close.
constexpr double kLargestGuess = 0.1;
// Of the usual distance to the nearest other click, with the same trade.
constexpr double kShareOfSpacing = 0.9;
constexpr double kLeastPixels = 6;  // Against double clicks.

double SideOf(const AnnotatedImage& photo) { return std::sqrt(static_cast<double>(photo.shape.area())); }

double DistanceToNearest(const GroundTruthBox& click, const AnnotatedImage& photo) {
  double squared = HUGE_VAL;
  for (const GroundTruthBox& other : photo.boxes) {
    const double x = other.box.x - click.box.x;
    const double y = other.box.y - click.box.y;
    if (&other != &click && other.label == click.label) squared = std::min(squared, x * x + y * y);
  }
  return std::sqrt(squared);
}

// As a share of the photo's side.
double UsualSide(const DetectionDataset& dataset, int label) {
  std::vector<float> drawn;
  std::vector<float> guessed;
  for (const AnnotatedImage& photo : dataset.photos) {
    for (const GroundTruthBox& object : photo.boxes) {
      if (object.label != label || !object.counts()) continue;
      if (object.click) {
        guessed.push_back(static_cast<float>(
            std::min(kLargestGuess, kShareOfSpacing * DistanceToNearest(object, photo) / SideOf(photo))));
      } else {
        drawn.push_back(static_cast<float>(std::sqrt(object.box.area()) / SideOf(photo)));
      }
    }
  }
  return Median(drawn.empty() ? guessed : drawn);
}

}  // namespace

void GiveClicksSizes(DetectionDataset& dataset) {
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    const double share = UsualSide(dataset, label);
    for (AnnotatedImage& photo : dataset.photos) {
      const double side = std::max(kLeastPixels, share * SideOf(photo));
      for (GroundTruthBox& object : photo.boxes) {
        Box& box = object.box;
        if (object.click && object.label == label)
          box = {box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side};
      }
    }
  }
}

}  // namespace fewsight
