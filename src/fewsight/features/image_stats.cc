#include "fewsight/features/image_stats.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/random.h"

namespace fewsight {
namespace {

// Grey pictures are often stored in three channels, which compression makes differ a little.
bool IsColoured(const Image& image) {
  if (image.shape.channels == 1) return false;
  double colour = 0;
  double light = 0;
  for (Index i = 0; i < image.shape.area(); ++i) {
    const float green = image.plane(1)[i];
    colour += std::abs(image.plane(0)[i] - green) + std::abs(image.plane(2)[i] - green);
    light += std::abs(green);
  }
  return colour > 0.005 * light;
}

// Images that fill the range of their type keep it. Others, such as 12 bits in 16, get the range that they
// use.
DeepRange ChooseRange(double lowest, double highest) {
  for (const double white : {1.0, 255.0, 65535.0}) {
    if (lowest >= 0 && lowest < 0.25 * white && highest > 0.6 * white && highest <= white) return {0, white};
  }
  return {lowest, highest > lowest ? highest : lowest + 1};
}

struct Seen {
  ImageShape shape;         // Empty if the image is unreadable, which describing it will report.
  int coloured = -1;        // 0 or 1, if it was decoded.
  float lowest = INFINITY;  // Of a deep image.
  float highest = -INFINITY;
};

// Deep images are always decoded, for their range. Small ones are if `for_colour`; large ones count as their
// header says, because they are slow to decode and go to a network in any case.
Seen Look(const ImageSet& images, Index i, bool for_colour) {
  if (images.is_video(i)) return {.shape = {640, 480, 3}, .coloured = 1};
  const ImageHeader header = images.Header(i);
  Seen seen{.shape = header.shape};
  const bool large = header.shape.area() > 1'000'000;
  if (for_colour && large) seen.coloured = header.shape.channels == 3 ? 1 : 0;
  if (!header.deep && (!for_colour || large)) return seen;
  const Image image = images.Decode(i, {.min_side = 64, .deep_range = DeepRange{0, 1}});
  seen.coloured = IsColoured(image) ? 1 : 0;
  if (header.deep) {
    seen.lowest = std::ranges::min(image.pixels);
    seen.highest = std::ranges::max(image.pixels);
  }
  return seen;
}

}  // namespace

ImageStats MeasureImages(const ImageSet& images, Cache& cache, Progress& progress) {
  constexpr Index kHeaders = 256;
  constexpr Index kForColour = 32;
  const std::vector<Index> sample = Random(0).Sample(images.size(), kHeaders);
  std::vector<Seen> seen(sample.size());
  progress.Begin("Surveying images", std::ssize(sample));
  ParallelEach(std::ssize(sample), [&](Index i) {
    progress.Advance();
    const Path* const file = images.file(sample[i]);
    const std::string key =
        file == nullptr ? "" : Cache::Key(*file, i < kForColour ? "survey with colour" : "survey");
    if (const std::optional<std::string> kept = cache.Get(key)) {
      std::memcpy(&seen[i], kept->data(), std::min(kept->size(), sizeof(Seen)));
    } else if (!ReasonForFailure([&] { seen[i] = Look(images, sample[i], i < kForColour); })) {
      cache.Put(key, {reinterpret_cast<const char*>(&seen[i]), sizeof(Seen)});
    }
  });
  std::erase_if(seen, [](const Seen& image) { return image.shape.area() == 0; });
  if (seen.empty()) return {.median = {1, 1, 1}};

  const auto median = [&](int ImageShape::* side) {
    const auto middle = seen.begin() + std::ssize(seen) / 2;
    std::ranges::nth_element(seen, middle, {}, [&](const Seen& image) { return image.shape.*side; });
    return middle->shape.*side;
  };
  const bool coloured =
      10 * std::ranges::count(seen, 1, &Seen::coloured) > std::ranges::count(seen, 0, &Seen::coloured);
  ImageStats stats{.median = {median(&ImageShape::width), median(&ImageShape::height), coloured ? 3 : 1}};
  const float lowest = std::ranges::min(seen, {}, &Seen::lowest).lowest;
  const float highest = std::ranges::max(seen, {}, &Seen::highest).highest;
  if (lowest <= highest) stats.deep_range = ChooseRange(lowest, highest);
  return stats;
}

}  // namespace fewsight
