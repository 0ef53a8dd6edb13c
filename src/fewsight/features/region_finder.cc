#include "fewsight/features/region_finder.h"

#include <cmath>

#include "fewsight/base/parallel.h"
#include "fewsight/features/faces/finder.h"

namespace fewsight {
namespace {

// find(item) gives boxes in shares of the sides, which become whole pixels.
template <class Find>
PlacedBoxes PlaceEach(const ImageSet& images, Index count, const char* stage, const Find& find,
                      Progress& progress) {
  PlacedBoxes placed{std::vector<std::vector<Region>>(count)};
  std::vector<std::optional<std::string>> reasons(count);
  progress.Begin(stage, count);
  ParallelEach(count, [&](Index item) {
    reasons[item] = ReasonForFailure([&] {
      if (images.is_video(item)) throw InputError("a video has no regions; save its frames as photos");
      const ImageShape shape = images.Header(item).shape;
      for (const Box& relative : find(item)) {
        const Box exact = relative.Scaled(shape.width, shape.height);
        Box pixels{std::round(exact.x), std::round(exact.y)};
        pixels.width = std::round(exact.x + exact.width) - pixels.x;
        pixels.height = std::round(exact.y + exact.height) - pixels.y;
        if (pixels.area() > 0)
          placed.regions[item].push_back({pixels, pixels.Scaled(1.0 / shape.width, 1.0 / shape.height)});
      }
    });
    progress.Advance();
  });
  for (Index item = 0; item < count; ++item) {
    if (reasons[item]) placed.unsearched.emplace(item, std::move(*reasons[item]));
  }
  return placed;
}

}  // namespace

PlacedBoxes FindFaceRegions(const ImageSet& images, Index count, Cache& cache, Progress& progress) {
  const auto find = [&](Index item) {
    const std::string key = cache.enabled()
                                ? Cache::Key(images.source(item),
                                             fmt::format("faces {}", images.file(item) == nullptr ? item : 0))
                                : "";
    if (const std::optional<std::string> bytes = cache.Get(key)) {
      std::vector<Box> kept(bytes->size() / sizeof(Box));
      std::copy_n(bytes->data(), kept.size() * sizeof(Box), reinterpret_cast<char*>(kept.data()));
      return kept;
    }
    const std::vector<Box> faces = FindFaces(images.Decode(item, {kFacesMinSide}));
    cache.Put(key, {reinterpret_cast<const char*>(faces.data()), faces.size() * sizeof(Box)});
    return faces;
  };
  return PlaceEach(images, count, "Finding faces", find, progress);
}

PlacedBoxes CutIntoTiles(const ImageSet& images, Index count, Progress& progress) {
  constexpr int kSide = 3;
  std::vector<Box> tiles;
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < kSide; ++col)
      tiles.push_back(Box{double(col), double(row), 1, 1}.Scaled(1.0 / kSide, 1.0 / kSide));
  }
  return PlaceEach(images, count, "Cutting tiles", [&](Index) { return tiles; }, progress);
}

}  // namespace fewsight
