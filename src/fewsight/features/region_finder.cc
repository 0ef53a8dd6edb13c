#include "fewsight/features/region_finder.h"

#include <cmath>

#include "fewsight/base/parallel.h"
#include "fewsight/features/faces/finder.h"

namespace fewsight {
namespace {

struct RegionFinder {
  const char* stage;
  std::vector<Box> (*find)(const ImageSet& images, Index item, Cache& cache);  // In shares of the sides.
};

std::vector<Box> CutIntoTiles(const ImageSet& /*images*/, Index /*item*/, Cache& /*cache*/) {
  constexpr int kSide = 3;
  std::vector<Box> tiles;
  for (int row = 0; row < kSide; ++row) {
    for (int col = 0; col < kSide; ++col)
      tiles.push_back(Box{double(col), double(row), 1, 1}.Scaled(1.0 / kSide, 1.0 / kSide));
  }
  return tiles;
}

std::vector<Box> FindFacesOnce(const ImageSet& images, Index item, Cache& cache) {
  const std::string key =
      cache.enabled()
          ? Cache::Key(images.source(item), fmt::format("faces {}", images.file(item) == nullptr ? item : 0))
          : "";
  if (const std::optional<std::string> bytes = cache.Get(key)) {
    std::vector<Box> kept(bytes->size() / sizeof(Box));
    std::copy_n(bytes->data(), kept.size() * sizeof(Box), reinterpret_cast<char*>(kept.data()));
    return kept;
  }
  const std::vector<Box> faces = FindFaces(images.Decode(item, {.min_side = kFacesMinSide}));
  cache.Put(key, {reinterpret_cast<const char*>(faces.data()), faces.size() * sizeof(Box)});
  return faces;
}

// In the order of RegionKind.
constexpr RegionFinder kFinders[] = {{}, {"Cutting tiles", CutIntoTiles}, {"Finding faces", FindFacesOnce}};

}  // namespace

PlacedBoxes FindRegions(RegionKind kind, const ImageSet& images, Index count, Cache& cache,
                        Progress& progress) {
  const auto& [stage, find] = kFinders[static_cast<int>(kind)];
  PlacedBoxes placed{std::vector<std::vector<Region>>(count)};
  std::vector<std::optional<std::string>> reasons(count);
  progress.Begin(stage, count);
  ParallelEach(count, [&](Index item) {
    reasons[item] = ReasonForFailure([&] {
      if (images.is_video(item)) throw InputError("a video has no regions; save its frames as photos");
      const ImageShape shape = images.Header(item).shape;
      for (const Box& relative : find(images, item, cache)) {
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

}  // namespace fewsight
