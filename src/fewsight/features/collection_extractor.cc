#include "fewsight/features/collection_extractor.h"

#include <cmath>
#include <cstring>

#include "fewsight/base/error.h"
#include "fewsight/features/cached_pass.h"
#include "fewsight/features/shots.h"
#include "fewsight/image/resample.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr int kKeptPicture = 96;
// Up to this many items, a report's pictures would be a large share of a second run, so all are kept.
constexpr Index kMaxKeptPictures = 20'000;

std::string_view BytesOf(MatrixView rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.rows() * rows.cols() * sizeof(float)};
}

std::string Identify(const Where& where) {
  const Box box = where.box.value_or(Box());
  return fmt::format(" {} {} {} {} {}", box.x, box.y, box.width, box.height, where.seconds.value_or(-1));
}

// One picture of an item, with all that decides its pixels, so that it is the same with a cache and without.
struct Framing {
  int decoded_side = 0;  // Of the whole item, at least.
  std::optional<Box> relative;
  std::optional<float> seconds;
};

std::string PictureKey(const CollectionExtractor& extractor, Index item, const Framing& framing) {
  const Path* const file = extractor.images.file(item);
  if (file == nullptr || !extractor.cache.enabled()) return "";
  const DeepRange range = extractor.pipeline.deep_range.value_or(DeepRange{0, 0});
  return Cache::Key(*file,
                    fmt::format("picture {} {} at {}{}", range.black, range.white, framing.decoded_side,
                                Identify({.box = framing.relative, .seconds = framing.seconds})));
}

// Three bytes of shape, then a byte a sample.
std::string Pack(const Image& small) {
  std::string bytes = {char(small.shape.width), char(small.shape.height), char(small.shape.channels)};
  bytes.resize(3 + small.pixels.size());
  std::ranges::transform(small.pixels, &bytes[3], [](float value) {
    return static_cast<char>(std::uint8_t(std::clamp(256 * value, 0.0F, 255.0F)));
  });
  return bytes;
}

Image Unpack(std::string_view bytes) {
  Image image({bytes[0], bytes[1], bytes[2]});
  std::ranges::transform(bytes.substr(3), image.pixels.begin(),
                         [](char sample) { return (static_cast<float>(std::uint8_t(sample)) + 0.5F) / 256; });
  return image;
}

// Such a file is read faster than the cache is.
bool IsTiny(const Image& image, const Where& where) {
  return where == Where() && image.shape.area() < Index{64} * 64;
}

// Large enough for each region to have `side` pixels on its shorter side.
int DecodedSide(std::span<const Region> regions, int side) {
  double needed = regions.empty() ? side : 0;
  for (const auto& [pixels, relative] : regions) {
    needed =
        std::max(needed, side * std::min(pixels.width / relative.width, pixels.height / relative.height) /
                             std::min(pixels.width, pixels.height));
  }
  return static_cast<int>(std::min(needed, 1e6));
}

std::span<const Region> RegionsOf(const RowLayout& layout, Index item) {
  return item < std::ssize(layout.regions) ? std::span(layout.regions[item]) : std::span<const Region>();
}

Framing FramingAt(const CollectionExtractor& extractor, Index item, const Where& where, int side) {
  if (where.seconds || !where.box) return {.decoded_side = side, .seconds = where.seconds};
  const ImageShape shape = extractor.images.Header(item).shape;
  const Region region{*where.box,
                      where.box->Scaled(1.0 / shape.width, 1.0 / shape.height).Intersection({0, 0, 1, 1})};
  if (region.relative.area() == 0) throw InputError("the box lies outside the image");
  return {DecodedSide({&region, 1}, side), region.relative};
}

// The picture that describing a still sees, which can be kept without decoding it again.
std::optional<Framing> FramingOfFeatures(const CollectionExtractor& extractor, Index item,
                                         const Where& where) {
  const std::span regions = RegionsOf(extractor.layout, item);
  const int side = extractor.pipeline.info().min_side;
  if (where.seconds || side == 0) return std::nullopt;
  if (regions.empty() && !where.box) return Framing{side};
  const auto region = std::ranges::find(regions, where.box, &Region::pixels);
  return region == regions.end() ? std::nullopt
                                 : std::optional(Framing{DecodedSide(regions, side), region->relative});
}

Image Draw(const CollectionExtractor& extractor, Index item, const Framing& framing, int side) {
  Image image = framing.seconds
                    ? VideoReader(*extractor.images.file(item), 1, framing.decoded_side, *framing.seconds)
                          .Next()
                          .value()
                    : extractor.images.Decode(item, {framing.decoded_side, extractor.pipeline.deep_range});
  if (framing.relative) image = Crop(image, *framing.relative);
  return ShrinkToFit(image, side);
}

// The rows of a collection. Stills have their rows in one matrix from the start; a video's come as it is
// read.
class RowPass {
 public:
  explicit RowPass(const CollectionExtractor& extractor)
      : extractor_(extractor),
        images_(extractor.images),
        pipeline_(extractor.pipeline),
        info_(pipeline_.info()),
        fingerprint_(pipeline_.Fingerprint()) {
    for (Index item = 0; item < images_.size(); ++item) {
      const bool cropped = item < std::ssize(extractor.layout.regions);
      const bool video = !cropped && images_.is_video(item);
      if (video) videos_[item];
      starts_.push_back(starts_.back() + (cropped ? std::ssize(Regions(item)) : video ? 0 : 1));
    }
    RequireMemory(4.0 * static_cast<double>(starts_.back()) * static_cast<double>(info_.size),
                  fmt::format("Describing {} images by {} numbers each", starts_.back(), info_.size));
    stills_ = Matrix::Uninitialised(starts_.back(), info_.size);
  }

  Descriptions Run(Progress& progress) {
    std::vector<Index> items = CountUpTo(images_.size());
    std::erase_if(items, [&](Index item) { return extractor_.IsEmpty(item); });
    CachedPass pass(extractor_, "Describing images", std::ssize(items),
                    {.key = [&](Index item) { return extractor_.Key(item, fingerprint_); },
                     .restore = [&](Index item, const std::string& bytes) { return Restore(item, bytes); },
                     .compute = [&](Index item) { return Compute(item, progress); }});
    pass.Run(items, progress);
    return Collect(std::move(pass.failures));
  }

 private:
  std::span<const Region> Regions(Index item) const { return RegionsOf(extractor_.layout, item); }
  MutableView StillRows(Index item) { return stills_.Rows(starts_[item], starts_[item + 1]); }

  bool Restore(Index item, const std::string& bytes) {
    const auto video = videos_.find(item);
    if (video != videos_.end())
      video->second = Matrix(std::ssize(bytes) / 4 / (info_.size + 1), info_.size + 1);
    const MutableView rows = video != videos_.end() ? video->second.view() : StillRows(item);
    if (bytes.size() != BytesOf(rows).size()) return false;
    std::memcpy(rows.data(), bytes.data(), bytes.size());
    return true;
  }

  std::optional<std::string> Compute(Index item, const Progress& progress) {
    bool cheap = images_.file(item) == nullptr;
    MutableView rows = StillRows(item);
    if (const auto video = videos_.find(item); video != videos_.end()) {
      rows = video->second =
          DescribeVideo(*images_.file(item), pipeline_, extractor_.layout.frame_rate, progress);
    } else {
      Index row = 0;
      extractor_.ForEachPicture(item, info_.min_side, progress,
                                [&](const Image& picture, const Where& where) {
                                  pipeline_.Extract(picture, rows.row(row++));
                                  cheap = cheap || IsTiny(picture, where);
                                });
    }
    return cheap && !info_.slow ? std::nullopt : std::optional(std::string(BytesOf(rows)));
  }

  // Closes the gaps that failures left, in place unless there are videos.
  Descriptions Collect(std::map<Index, std::string> failures) {
    const Index width = info_.size;
    Index total = stills_.rows();
    for (const auto& [item, rows] : videos_) total += rows.rows();
    const MatrixView stills = stills_;
    Descriptions out{.values = videos_.empty() ? std::move(stills_) : Matrix::Uninitialised(total, width),
                     .failures = std::move(failures)};
    const bool layout = !videos_.empty() || !extractor_.layout.regions.empty();
    for (Index item = 0; item < images_.size(); ++item) {
      if (out.failures.contains(item)) continue;
      const bool video = videos_.contains(item);
      const MatrixView rows =
          video ? std::as_const(videos_[item]).view() : stills.Rows(starts_[item], starts_[item + 1]);
      for (Index i = 0; i < rows.rows(); ++i) {
        float* const to = out.values.row(std::ssize(out.item_of_row)).data();
        if (to != rows.row(i).data()) std::copy_n(rows.row(i).data(), width, to);
        out.item_of_row.push_back(item);
        if (layout) out.where.emplace_back();
        if (video) out.where.back().seconds = rows(i, width);
        if (!Regions(item).empty()) out.where.back().box = Regions(item)[i].pixels;
      }
    }
    out.values.Truncate(std::ssize(out.item_of_row));
    return out;
  }

  const CollectionExtractor& extractor_;
  const ImageSet& images_;
  const FeaturePipeline& pipeline_;
  ExtractorInfo info_;
  std::string fingerprint_;
  std::vector<Index> starts_ = {0};  // Of each item's rows among the stills.
  Matrix stills_;
  std::map<Index, Matrix> videos_;
};

}  // namespace

Descriptions CollectionExtractor::DescribeAll(Progress& progress) const {
  return RowPass(*this).Run(progress);
}

void CollectionExtractor::ForEachPicture(Index item, int min_side, const Progress& progress,
                                         const std::function<void(const Image&, const Where&)>& visit) const {
  const std::span regions = RegionsOf(layout, item);
  if (regions.empty() && images.is_video(item)) {
    ForEachFrame(*images.file(item), min_side, layout.frame_rate, progress,
                 [&](const Image& frame, std::optional<float> start) {
                   if (start) visit(frame, {.seconds = *start});
                 });
    return;
  }
  const int side = DecodedSide(regions, min_side);
  const auto show = [&](const Image& picture, const Where& where, const Framing& framing) {
    progress.ThrowIfCancelled();
    visit(picture, where);
    if (images.size() > kMaxKeptPictures || IsTiny(picture, where)) return;
    if (const std::string key = PictureKey(*this, item, framing); !key.empty())
      cache.Put(key, Pack(ShrinkToFit(picture, kKeptPicture)));
  };
  const Image image = images.Decode(item, {side, pipeline.deep_range});
  if (regions.empty()) show(image, {}, {side});
  for (const Region& region : regions)
    show(Crop(image, region.relative), {.box = region.pixels}, {side, region.relative});
}

std::string CollectionExtractor::Key(Index item, std::string what) const {
  if (!cache.enabled() || (images.file(item) == nullptr && !pipeline.info().slow)) return "";
  if (images.file(item) == nullptr) what += fmt::format(" row {}", item);
  if (item >= std::ssize(layout.regions) && images.is_video(item))
    what += fmt::format(" frames {}", layout.frame_rate.value_or(0));
  for (const Region& region : RegionsOf(layout, item)) what += Identify({.box = region.pixels});
  return Cache::Key(images.source(item), what);
}

Image CollectionExtractor::Picture(Index item, const Where& where, int side) const {
  if (side > kKeptPicture || images.file(item) == nullptr)
    return Draw(*this, item, FramingAt(*this, item, where, side), side);
  std::optional<Framing> framing = FramingOfFeatures(*this, item, where);
  if (!framing) framing = FramingAt(*this, item, where, kKeptPicture);
  const std::string key = PictureKey(*this, item, *framing);
  if (const std::optional<std::string> kept = cache.Get(key)) return Unpack(*kept);
  const std::string packed = Pack(Draw(*this, item, *framing, kKeptPicture));
  cache.Put(key, packed);
  return Unpack(packed);
}

}  // namespace fewsight
