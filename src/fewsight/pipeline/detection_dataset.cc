#include "fewsight/pipeline/detection_dataset.h"

#include <cmath>

#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/detect/clicks.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {

AttachedBoxes AttachBoxes(const BoxesByItem& named, const std::string& boxes, Collection& collection,
                          std::optional<DeepRange> deep_range, BoxLimits limits, Progress& progress) {
  constexpr Index kMaxClasses = 200;

  AttachedBoxes out;
  std::vector<std::string>& classes = out.dataset.classes;
  std::vector<Index> items;
  for (const auto& [item, annotations] : named) items.push_back(item);
  std::vector<ImageShape> shapes(items.size());
  progress.Begin("Checking the photos", std::ssize(items));
  ParallelEach(std::ssize(items), [&](Index i) {  // The scan says why a photo cannot be read.
    if (!collection.images.is_video(items[i])) {
      ReasonForFailure([&] {
        collection.images.Decode(items[i], {.min_side = 16});
        shapes[i] = collection.images.Header(items[i]).shape;
      });
    }
    progress.Advance();
  });
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (shapes[i].area() == 0) continue;
    out.items.push_back(items[i]);
    AnnotatedImage& photo = out.dataset.photos.emplace_back(shapes[i]);
    for (const Statement& annotation : named.at(items[i])) {
      if (IsRejectedBox(annotation)) continue;
      Box box = *annotation.where.box;
      if (annotation.table == kStored) {  // Those of files have been placed.
        const std::optional<Region> region = PlaceOnImage({.box = box}, {shapes[i]});
        if (!region) {
          collection.skipped.push_back(
              {collection.ids[items[i]],
               fmt::format("a box ({}) has no area or lies outside the image; correct it",
                           EscapeBytes(annotation.place))});
          continue;
        }
        box = region->pixels;
      }
      const bool click = limits.clicks && IsClick(box);
      const bool tiny = !click && std::sqrt(box.area()) < limits.smallest;
      if (tiny && !annotation.difficult && !annotation.crowd)
        collection.skipped.push_back(
            {collection.ids[items[i]],
             fmt::format("a box ({}) is under {} pixels a side, too small to learn from",
                         EscapeBytes(annotation.place), limits.smallest)});
      GroundTruthBox object{box, -1, annotation.difficult || annotation.IsOpenGuess() || tiny,
                            annotation.crowd, click};
      if (object.counts() || !annotation.label.empty()) {
        const std::string name = annotation.label.empty() ? kNoClass : annotation.label;
        object.label = static_cast<int>(std::ranges::find(classes, name) - classes.begin());
        if (object.label == std::ssize(classes)) classes.push_back(name);
      }
      if (std::ranges::none_of(photo.boxes, [&](const GroundTruthBox& other) {
            return other.box == object.box && other.label == object.label;
          }))
        photo.boxes.push_back(object);
      if (std::ssize(classes) > kMaxClasses)
        throw InputError("{}: names more than {} classes. Check that its labels are classes.", boxes,
                         kMaxClasses);
    }
  }
  if (std::ranges::none_of(out.dataset.photos, [](const AnnotatedImage& photo) {
        return std::ranges::any_of(photo.boxes, &GroundTruthBox::counts);
      })) {
    throw InputError(
        "{}: has no box to learn from. Each is too small, a crowd, difficult, a guess that was not "
        "corrected, or on a photo that cannot be read.{}",
        boxes, limits.clicks ? "" : " Clicks and small boxes need --features dinov2-small.");
  }

  // So that the order of the rows does not matter.
  std::vector<std::string> sorted = classes;
  std::ranges::sort(sorted, NaturalLess);
  for (AnnotatedImage& photo : out.dataset.photos) {
    for (GroundTruthBox& object : photo.boxes) {
      if (object.label >= 0)
        object.label = static_cast<int>(std::ranges::find(sorted, classes[object.label]) - sorted.begin());
    }
    std::ranges::sort(photo.boxes, {}, [](const GroundTruthBox& object) {
      return std::tuple(object.label, object.box.x, object.box.y, object.box.width);
    });
  }
  classes = std::move(sorted);
  GiveClicksSizes(out.dataset);
  out.dataset.load = [&collection, deep_range, items = out.items, photos = out.dataset.photos](Index photo,
                                                                                               int min_side) {
    std::optional<Photo> loaded;
    if (const auto reason = ReasonForFailure([&] {
          loaded.emplace(collection.images.Decode(items[photo], {min_side, deep_range}), photos[photo].shape);
        }))
      throw InputError("{}: {}.", collection.ids[items[photo]], *reason);
    return std::move(*loaded);
  };
  return out;
}

}  // namespace fewsight
