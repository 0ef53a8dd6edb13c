#include "fewsight/detect/dense/views.h"

#include <set>

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/kernels.h"

namespace fewsight {
namespace {

// They are fixed, so that the cache has them when training is repeated with more photos.
struct Copy {
  Box part;  // In shares of the tile. Past the photo, its border is repeated.
  bool mirrored = false;
};
constexpr Copy kCopies[] = {
    {{0, 0, 1, 1}, true}, {{-0.08, -0.12, 1.2, 1.2}, false}, {{0.13, 0.15, 0.72, 0.72}, true}};

View MakeView(const Tile& tile, const AnnotatedImage& photo) {
  View view{.tile = tile};
  const Box grid = tile.ToCells(tile.box);
  for (GroundTruthBox object : photo.boxes) {
    const Box whole = tile.ToCells(object.box);
    object.box = whole.Intersection(grid);
    if (object.box.area() == 0) continue;
    // Those that a finer level answers for are learnt too, unless they are far too small for this one.
    object.difficult |= object.box.area() < kViews.min_visible * whole.area() ||
                        SizeOf(whole) / kCellsAcross < tile.min_size / 2;
    view.objects.push_back(object);
  }
  return view;
}

Tile CopyOf(const Tile& tile, const Copy& copy, bool mirror) {
  const Box part = copy.part.Scaled(tile.box.width, tile.box.height);
  Tile altered = MakeTile({tile.box.x + part.x, tile.box.y + part.y, part.width, part.height},
                          static_cast<int>(std::lround(kViews.copy_side * tile.side)));
  altered.min_size = tile.min_size;
  altered.mirrored = mirror && copy.mirrored;
  return altered;
}

std::set<int> ClassesOf(std::span<const GroundTruthBox> objects) {
  std::set<int> labels;
  for (const GroundTruthBox& object : objects) {
    if (object.counts()) labels.insert(object.label);
  }
  return labels;
}

// The photos are sorted by their rarest class, and dealt in turn.
void DealFolds(const DetectionDataset& dataset, std::span<PhotoViews> photos) {
  std::vector<Index> photos_with(dataset.classes.size());
  for (const PhotoViews& one : photos) {
    for (const int label : ClassesOf(dataset.photos[one.photo].boxes)) ++photos_with[label];
  }
  std::vector<std::tuple<Index, int, Index>> order;
  for (Index i = 0; i < std::ssize(photos); ++i) {
    std::tuple rarest(std::ssize(photos) + 1, 0, i);
    for (const int label : ClassesOf(dataset.photos[photos[i].photo].boxes))
      rarest = std::min(rarest, std::tuple(photos_with[label], label, i));
    order.push_back(rarest);
  }
  std::ranges::sort(order);
  for (int turn = 0; const auto& [count, label, i] : order) photos[i].fold = turn++ % kHeads.count;
}

// Draws `count` views without replacement. All views of a class together weigh 1, and so do all views.
void KeepSome(std::vector<PhotoViews>& photos, Index classes, Index count, Random& random) {
  std::vector<double> views_with(classes);
  double all = 0;
  for (const PhotoViews& photo : photos) {
    for (const View& view : photo.views) {
      ++all;
      for (const int label : ClassesOf(view.objects)) ++views_with[label];
    }
  }
  if (all <= static_cast<double>(count)) return;
  std::vector<float> keys;  // Those of Efraimidis and Spirakis (2006).
  for (const PhotoViews& photo : photos) {
    for (const View& view : photo.views) {
      double weight = 1 / all;
      for (const int label : ClassesOf(view.objects)) weight += 1 / views_with[label];
      keys.push_back(static_cast<float>(std::log(1 - random.Uniform()) / weight));
    }
  }
  std::vector<bool> drawn(keys.size());
  for (const Index i : Largest(keys, count)) drawn[i] = true;
  for (Index i = 0; PhotoViews & photo : photos) {
    for (View& view : std::exchange(photo.views, {})) {
      if (drawn[i++]) photo.views.push_back(std::move(view));
    }
  }
  std::erase_if(photos, [](const PhotoViews& photo) { return photo.views.empty(); });
}

// How the strength of the edges in a box differs from that in its mirror image. Of length 1.
std::vector<float> Asymmetry(const Photo& photo, const Box& box) {
  constexpr Index kSide = 8;
  const BytePlane grey = ToGrey(photo.Cut(box, kSide + 1, kSide + 1));
  const auto edge = [&](Index y, Index x) {
    return static_cast<float>(std::hypot(grey(y, x) - grey(y + 1, x + 1), grey(y, x + 1) - grey(y + 1, x)));
  };
  std::vector<float> differences;
  for (Index y = 0; y < kSide; ++y) {
    for (Index x = 0; x < kSide / 2; ++x) differences.push_back(edge(y, x) - edge(y, kSide - 1 - x));
  }
  Normalise(differences);
  return differences;
}

}  // namespace

Index PhotoViews::patches() const {
  Index sum = 0;
  for (const View& view : views) sum += view.tile.patches();
  return sum;
}

std::vector<PhotoViews> PlanViews(const DetectionDataset& dataset, const DenseScanner& scanner, bool mirror,
                                  Random& random) {
  std::vector<PhotoViews> photos;
  for (const Index photo : random.Sample(std::ssize(dataset.photos), std::ssize(dataset.photos))) {
    std::vector<View>& views = photos.emplace_back(photo).views;
    for (const Tile& tile : scanner.Tiles(dataset.photos[photo].shape))
      views.push_back(MakeView(tile, dataset.photos[photo]));
  }
  const int side = scanner.resolution.side;
  KeepSome(photos, std::ssize(dataset.classes), kViews.max_patches / (side * side), random);
  DealFolds(dataset, photos);

  double patches = 0;
  for (const PhotoViews& photo : photos) patches += static_cast<double>(photo.patches());
  const auto copies_within = [&](Index total) {
    return static_cast<Index>((static_cast<double>(total) / patches - 1) / std::pow(kViews.copy_side, 2));
  };
  const Index copies =
      std::clamp<Index>(copies_within(kViews.copied_patches), copies_within(kViews.always_copied) > 0 ? 1 : 0,
                        std::ssize(kCopies));
  for (PhotoViews& photo : photos) {
    for (Index i = 0, tiles = std::ssize(photo.views); i < tiles * copies; ++i)
      photo.views.push_back(MakeView(CopyOf(photo.views[i % tiles].tile, kCopies[i / tiles], mirror),
                                     dataset.photos[photo.photo]));
  }
  return photos;
}

// A class faces one way if its asymmetries agree, by their mean cosine. Each photo gives one of its objects,
// because those in one photo share their light.
bool HasHandedClass(const DetectionDataset& dataset, Random& random) {
  constexpr Index kPhotos = 32;
  constexpr int kMinSide = 256;
  constexpr Index kMinObjects = 5;  // Fewer agree by chance.
  const std::vector<Index> photos = random.Sample(std::ssize(dataset.photos), kPhotos);
  const auto of_photos = ParallelMap(std::ssize(photos), 1, [&](Index i, Index) {
    const Photo photo = dataset.load(photos[i], kMinSide);
    std::map<int, std::vector<float>> by_class;
    for (const GroundTruthBox& object : dataset.photos[photos[i]].boxes) {
      if (object.counts() && !by_class.contains(object.label))
        by_class[object.label] = Asymmetry(photo, object.box);
    }
    return by_class;
  });
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    std::vector<float> sum;
    Index count = 0;
    double cosines = 0;  // Of all pairs.
    for (const auto& by_class : of_photos) {
      if (!by_class.contains(label)) continue;
      sum.resize(by_class.at(label).size());
      cosines += Dot(by_class.at(label), sum);
      Axpy(1, by_class.at(label), sum);
      ++count;
    }
    if (count >= kMinObjects && 2 * cosines > kViews.handed * static_cast<double>(count * (count - 1)))
      return true;
  }
  return false;
}

}  // namespace fewsight
