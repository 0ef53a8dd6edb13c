#include "fewsight/features/faces/face_features.h"

#include <complex>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "fewsight/features/faces/finder.h"
#include "fewsight/features/words/sift.h"
#include "fewsight/image/resample.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

using Complex = std::complex<float>;  // A product turns and scales.

constexpr int kSide = 112;
constexpr int kMinSide = 128;
constexpr int kWorkingSide = 192;  // Landmarks are whole pixels, so small crops are enlarged to this.

struct AlignedFace {
  Image image;
  Landmarks landmarks;
};

// By the similarity that takes the eyes, the nose and the mouth's corners nearest to ArcFace's places for
// them.
AlignedFace Align(const Image& crop, int channels) {
  constexpr Complex kPlaces[] = {{38.2946F, 51.6963F},
                                 {73.5318F, 51.5014F},
                                 {56.0252F, 71.7366F},
                                 {41.5493F, 92.3655F},
                                 {70.7299F, 92.2041F}};
  const double scale = double{kWorkingSide} / std::max(crop.shape.width, crop.shape.height);
  const auto scaled = [&](int length) { return std::max(2, static_cast<int>(std::lround(length * scale))); };
  Image source = Resample(crop, {scaled(crop.shape.width), scaled(crop.shape.height), channels});
  AlignedFace face{Image({kSide, kSide, channels}),
                   PlaceLandmarks(Resample(source, {source.shape.width, source.shape.height, 1}))};
  const auto mean = [&](int first, int end) {
    Complex sum;
    for (int i = first; i < end; ++i) sum += Complex(face.landmarks[i].x, face.landmarks[i].y);
    return sum / static_cast<float>(end - first);
  };
  const Complex points[] = {mean(36, 42), mean(42, 48), mean(30, 31), mean(48, 49), mean(54, 55)};
  Complex from;
  Complex to;
  for (int i = 0; i < 5; ++i) std::tie(from, to) = std::pair(from + points[i] / 5.0F, to + kPlaces[i] / 5.0F);
  Complex turn;
  float spread = 1e-3F;
  for (int i = 0; i < 5; ++i) {
    turn += (kPlaces[i] - to) * std::conj(points[i] - from);
    spread += std::norm(points[i] - from);
  }
  turn /= spread;
  const Complex shift = to - turn * from;
  for (int channel = 0; channel < channels; ++channel) {
    cv::Mat out(kSide, kSide, CV_32F, face.image.plane(channel).data());
    cv::warpAffine(
        cv::Mat(source.shape.height, source.shape.width, CV_32F, source.plane(channel).data()), out,
        cv::Matx23f(turn.real(), -turn.imag(), shift.real(), turn.imag(), turn.real(), shift.imag()),
        out.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  }
  for (Point& point : face.landmarks) {
    const Complex moved = turn * Complex(point.x, point.y) + shift;
    point = {moved.real(), moved.imag()};
  }
  return face;
}

// From one side of the face to the other, so that the reverse is the mirror image; then those on its middle
// line.
constexpr int kPaired[] = {2, 5, 17, 19, 21, 36, 39, 31, 48, 54, 35, 42, 45, 22, 24, 26, 11, 14};
constexpr int kMiddle[] = {27, 30, 51, 57, 8};
constexpr float kSigmas[] = {1.0F, 1.7F};
constexpr Index kPoints = std::ssize(kPaired) + std::ssize(kMiddle);

class FaceFeatures : public Extractor {
 public:
  ExtractorInfo info() const override {
    return {.size = kPoints * std::ssize(kSigmas) * kSiftWidth,
            .min_side = kMinSide,
            .slow = true,
            .faces = true};
  }
  void Prepare(Progress& /*progress*/, bool /*tokens*/) override { PrepareLandmarks(); }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return {{"kind", "faces"}}; }

  void Extract(const Image& image, std::span<float> out, TokenGrid* /*tokens*/) const override {
    const AlignedFace face = Align(image, 1);
    std::ranges::fill(out, 0);
    for (const bool mirrored : {false, true}) {
      Image grey = face.image;
      for (Index y = 0; mirrored && y < kSide; ++y)
        std::ranges::reverse(grey.plane(0).subspan(y * kSide, kSide));
      std::vector<Keypoint> keypoints;
      for (const float sigma : kSigmas) {
        for (Index i = 0; i < kPoints; ++i) {
          const Index pairs = std::ssize(kPaired);
          const Point& point =
              face.landmarks[i >= pairs ? kMiddle[i - pairs] : kPaired[mirrored ? pairs - 1 - i : i]];
          keypoints.push_back(
              {2 * (mirrored ? kSide - 1 - point.x : point.x) + 0.5F, 2 * point.y + 0.5F, 2 * sigma});
        }
      }
      const Descriptors found =
          DescribeUpright(ScaleSpace(Resample(grey, {2 * kSide, 2 * kSide, 1}), 1), keypoints);
      std::vector<float> row(kSiftWidth);
      for (Index i = 0; i < found.size(); ++i) {
        Widen(found.row(i), row);
        Normalise(row);
        Axpy(0.5F, row, out.subspan(i * kSiftWidth, kSiftWidth));
      }
    }
  }
};

class AlignedFaces : public Extractor {
 public:
  explicit AlignedFaces(std::unique_ptr<Extractor> network) : network_(std::move(network)) {}

  ExtractorInfo info() const override {
    return {.size = network_->info().size, .min_side = kMinSide, .slow = true, .faces = true};
  }
  void Prepare(Progress& progress, bool /*tokens*/) override {
    PrepareLandmarks();
    network_->Prepare(progress, /*tokens=*/false);
  }
  nlohmann::json Save(const std::string& prefix, ModelArrays& arrays) const override {
    return {{"kind", "faces"}, {"network", network_->Save(prefix, arrays)}};
  }
  void Extract(const Image& image, std::span<float> out, TokenGrid* /*tokens*/) const override {
    network_->Extract(Align(image, 3).image, out, nullptr);
    Normalise(out);
  }

 private:
  std::unique_ptr<Extractor> network_;
};

}  // namespace

std::unique_ptr<Extractor> MakeFaceFeatures() { return std::make_unique<FaceFeatures>(); }

std::unique_ptr<Extractor> MakeAlignedFaces(std::unique_ptr<Extractor> network) {
  return std::make_unique<AlignedFaces>(std::move(network));
}

}  // namespace fewsight
