#include "fewsight/features/words/local.h"

#include <array>
#include <cmath>
#include <opencv2/features2d.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/features/words/sift.h"
#include "fewsight/image/resample.h"

namespace fewsight {
namespace {

constexpr Index kMaxKeypoints = 1000;
constexpr int kKeypointSide = 640;
constexpr int kDenseSide = 256;
constexpr int kColourSide = 32;

// With its longer side at `side`, but enlarged at most `max_scale` times.
Image Grey(const Image& image, int side, double max_scale) {
  const double scale =
      std::min(max_scale, static_cast<double>(side) / std::max(image.shape.width, image.shape.height));
  const auto scaled = [&](int length) { return std::max(2, static_cast<int>(std::lround(length * scale))); };
  return Resample(image, {scaled(image.shape.width), scaled(image.shape.height), 1});
}

Descriptors FindKeypoints(const Image& image) {
  const Image grey = Grey(image, kKeypointSide, 2);
  const ScaleSpace space(grey,
                         std::clamp(0.5F * float(grey.shape.width) / float(image.shape.width), 0.5F, 1.0F));
  return DescribeKeypoints(space, space.FindBlobs(kMaxKeypoints), kMaxKeypoints, /*roots=*/true);
}

Descriptors FindRegions(const Image& image) {
  constexpr int kSmallestArea = 30;
  Image grey = Grey(image, kKeypointSide, 2);
  if (std::min(grey.shape.width, grey.shape.height) < 3) return {kSiftWidth};  // OpenCV refuses these.
  cv::Mat bytes;
  cv::Mat(grey.shape.height, grey.shape.width, CV_32F, grey.pixels.data()).convertTo(bytes, CV_8U, 255);
  std::vector<cv::KeyPoint> regions;
  cv::MSER::create(/*delta=*/5, kSmallestArea)->detect(bytes, regions);
  std::vector<Keypoint> keypoints;
  // A disc answers most at a sigma of its radius over the root of 2.
  for (const cv::KeyPoint& region : regions)
    keypoints.push_back({region.pt.x, region.pt.y, std::max(1.0F, 0.35F * region.size)});
  return DescribeKeypoints(ScaleSpace(grey, 0.5F), keypoints, 4 * kMaxKeypoints, /*roots=*/false);
}

Descriptors FindDense(const Image& image) { return DescribeDensely(Grey(image, kDenseSide, 4)); }

// Brightness and two opponent colours. The constant lifts them onto a sphere, where cosines rank as distances
// do.
Descriptors FindColours(const Image& image) {
  const int width = std::min(kColourSide, image.shape.width);
  const int height = std::min(kColourSide, image.shape.height);
  const Image small = Resample(image, {width, height, 3});
  Descriptors out{4};
  for (Index i = 0; i < small.shape.area(); ++i) {
    const float red = small.plane(0)[i];
    const float green = small.plane(1)[i];
    const float blue = small.plane(2)[i];
    const std::array colour = {0.3F * red + 0.59F * green + 0.11F * blue - 0.5F, 0.5F * (red - green),
                               0.3F * (red + green) - 0.6F * blue, 0.5F};
    const Index row = i / width;
    out.Add(
        {(float(i % width) + 0.5F) / float(width), (float(row) + 0.5F) / float(height), 0.5F / float(width)},
        colour);
  }
  return out;
}

}  // namespace

const WordKind kKeypointWords = {"keypoints",  kSiftWidth, 65'536, 10, {.weight = 1, .near_copy = 0.3F},
                                 FindKeypoints};
const WordKind kDenseWords = {"dense", kSiftWidth, 16384, 12, {.near_copy = 0.45F}, FindDense};
const WordKind kColourWords = {"colours", 4, 2048, 12, {.weight = 0.4F, .near_copy = 0}, FindColours};
const WordKind kMserWords = {"regions", kSiftWidth, 5000, 4, {}, FindRegions};
const WordKind kPatchWords = {"patches", 0, 4096, 8, {.weight = 1, .min_noise = 0.04F, .near_copy = 0.6F},
                              nullptr};

Descriptors PoolPatches(const TokenGrid& grid) {
  const Index cols = CeilDiv(grid.cols, 2);
  Matrix sums(CeilDiv(grid.rows, 2) * cols, grid.tokens.cols());
  for (Index i = 0; i < grid.tokens.rows(); ++i)
    Axpy(1, grid.tokens.row(i), sums.row(i / grid.cols / 2 * cols + i % grid.cols / 2));
  const auto centre = [](Index cell, Index side) {
    return std::min(1.0F, static_cast<float>(2 * cell + 1) / static_cast<float>(side));
  };
  Descriptors out{sums.cols()};
  for (Index i = 0; i < sums.rows(); ++i)
    out.Add(
        {centre(i % cols, grid.cols), centre(i / cols, grid.rows), centre(0, std::max(grid.rows, grid.cols))},
        sums.row(i));
  return out;
}

const WordKind& FindWordKind(std::string_view name) {
  for (const WordKind* kind : {&kKeypointWords, &kDenseWords, &kColourWords, &kMserWords, &kPatchWords}) {
    if (kind->name == name) return *kind;
  }
  throw InputError("its kind of words {} is unknown", Quote(name));
}

}  // namespace fewsight
