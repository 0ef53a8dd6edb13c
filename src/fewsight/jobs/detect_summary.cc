#include "fewsight/jobs/detect_summary.h"

#include <fmt/core.h>

#include "fewsight/base/text.h"
#include "fewsight/math/quantile.h"

namespace fewsight {
namespace {

constexpr double kLearnt = 0.25;  // The AP below which a class's counts mean little.

// What the boxes of one class are like.
struct Examples {
  Index boxes = 0;
  Index photos = 0;
  double pixels = 0;  // The median root of their areas.
};

Examples ExamplesOf(const DetectionDataset& dataset, int label) {
  Examples examples;
  std::vector<float> sizes;
  for (const AnnotatedImage& photo : dataset.photos) {
    examples.photos += photo.Count(label) > 0 ? 1 : 0;
    for (const GroundTruthBox& object : photo.boxes) {
      if (object.label == label && object.counts()) sizes.push_back(float(std::sqrt(object.box.area())));
    }
  }
  examples.boxes = std::ssize(sizes);
  examples.pixels = Median(std::move(sizes));
  return examples;
}

std::string Remedy(const Examples& examples, bool hog) {
  constexpr Index kEnoughBoxes = 50;
  constexpr Index kEnoughPhotos = 15;
  constexpr double kEnoughPixels = 16;
  if (examples.boxes < kEnoughBoxes || examples.photos < kEnoughPhotos)
    return fmt::format("It has {} boxes on {} photos; aim for {} on {} or more.", examples.boxes,
                       examples.photos, kEnoughBoxes, kEnoughPhotos);
  if (examples.pixels < kEnoughPixels)
    return fmt::format("Its objects are only about {:.0f} pixels a side; take closer or larger photos.",
                       examples.pixels);
  if (hog) return "Try --features dinov2-small.";
  return "Look at the report's false alarms for objects that have no box, and join classes that look alike.";
}

}  // namespace

void SummariseTraining(const DetectionDataset& dataset, const TrainedDetector& trained, Progress& progress) {
  const bool hog = std::holds_alternative<HogScanner>(trained.detector.scanner);
  Index boxes = 0;
  std::vector<float> precisions;
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    const Examples examples = ExamplesOf(dataset, label);
    boxes += examples.boxes;
    const std::string name = Quote(dataset.classes[label]);
    if (std::ranges::count(trained.unlearnt, label) > 0)
      progress.Note(
          fmt::format("{} will not be found: it has no box, or no background, to learn from.", name));
    if (std::ranges::all_of(trained.held_out,
                            [&](const HeldOut& one) { return dataset.photos[one.photo].Count(label) == 0; }))
      continue;
    const double precision =
        AveragePrecision(CurveOf(dataset, trained.held_out, label, &Detection::confidence), Protocol::kVoc);
    precisions.push_back(static_cast<float>(precision));
    if (precision < kLearnt)
      progress.Note(fmt::format("{} was not learnt: its average precision on held-out photos is {:.2f}. {}",
                                name, precision, Remedy(examples, hog)));
  }
  const std::string learnt = fmt::format("Learnt from {} boxes on {} photos.", boxes, dataset.photos.size());
  if (precisions.empty())
    return progress.Note(learnt +
                         " Too few have boxes to hold any out, so confidence is a guess. Box more photos.");
  progress.Note(
      fmt::format("{} Average precision on those held out: {:.2f}. Their counts are off by {:.0f}%.", learnt,
                  std::reduce(precisions.begin(), precisions.end()) / double(precisions.size()),
                  100 * CountingError(dataset, trained.held_out, trained.detector.classes)));
}

}  // namespace fewsight
