#include "fewsight/features/builtin.h"

#include <array>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <numbers>

#include "fewsight/features/maps.h"
#include "fewsight/features/soft_grid.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kPatchSide = 5;
constexpr Index kPatchValues = kPatchSide * kPatchSide * 3;
constexpr Index kFilters = 32;

class SoftGradients : public FixedSizeExtractor {
 public:
  explicit SoftGradients(ImageShape shape)
      : FixedSizeExtractor({shape.width, shape.height, 1}), grid_(shape, 7) {}

  Index size() const override { return grid_.cells() * kDirections; }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return SaveAs("gradients"); }

  void Compute(const Image& image, std::span<float> out) const override {
    Matrix gradients = Matrix::Uninitialised(3, input().area());
    Gradients({image.pixels.data(), input().height, input().width}, gradients.row(0), gradients.row(1),
              gradients.row(2));
    Matrix maps = Matrix::Uninitialised(input().area(), kDirectionsStride);
    DirectionMaps(gradients.row(0), gradients.row(1), gradients.row(2), maps.data());
    grid_.Pool(maps, kDirections, out);
  }

  std::vector<Place> Places() const override {
    std::vector<Place> places;
    for (Index i = 0; i < size(); ++i) {
      places.push_back(grid_.PlaceOf(i / kDirections));
      places.back().edge =
          std::numbers::pi_v<float> * (2 * static_cast<float>(i % kDirections) / kDirections + 0.5F);
    }
    return places;
  }

 private:
  SoftGrid grid_;
};

// The patch around each pixel, with its contrast normalised. The border is repeated.
Matrix CutPatches(const Image& image) {
  constexpr Index kMargin = kPatchSide / 2;
  constexpr Index kRun = kPatchSide * 3;
  const auto [width, height, channels] = image.shape;
  Matrix padded = Matrix::Uninitialised(height + 2 * kMargin, (width + 2 * kMargin) * 3);
  for (Index y = 0; y < padded.rows(); ++y) {
    for (Index x = 0; x < width + 2 * kMargin; ++x) {
      const Index pixel = std::clamp<Index>(y - kMargin, 0, height - 1) * width +
                          std::clamp<Index>(x - kMargin, 0, width - 1);
      for (int channel = 0; channel < 3; ++channel) padded(y, 3 * x + channel) = image.plane(channel)[pixel];
    }
  }
  Matrix patches = Matrix::Uninitialised(image.shape.area(), kPatchValues);
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      for (Index dy = 0; dy < kPatchSide; ++dy)
        std::memcpy(&patches(y * width + x, dy * kRun), &padded(y + dy, 3 * x), kRun * sizeof(float));
    }
  }
  NormaliseContrast(patches, 0.0005F);
  return patches;
}

// kPatchValues x kFilters: the cosine waves of brightness, four hues, and the slopes of two. Each is scaled
// to answer by about 1 on photos, in which fine waves and changes of colour are weak.
Matrix MakeFilters() {
  using Colour = std::array<float, 3>;
  Matrix filters(kFilters, kPatchValues);
  Index count = 0;
  const auto add = [&](Colour colour, int waves_x, int waves_y, float usual_size) {
    const auto wave = [](int frequency, Index at) {
      return std::cos(std::numbers::pi_v<float> * (static_cast<float>(at) + 0.5F) *
                      static_cast<float>(frequency) / kPatchSide);
    };
    const std::span filter = filters.row(count++);
    for (Index i = 0; i < kPatchValues; ++i)
      filter[i] = colour[i % 3] * wave(waves_x, i / 3 % kPatchSide) * wave(waves_y, i / 3 / kPatchSide);
    Normalise(filter);
    for (float& value : filter) value /= usual_size;
  };
  for (int wave = 1; wave < kPatchSide * kPatchSide; ++wave) {
    const int waves_x = wave % kPatchSide;
    const int waves_y = wave / kPatchSide;
    add({1, 1, 1}, waves_x, waves_y,
        3.2F / std::pow(static_cast<float>(waves_x * waves_x + waves_y * waves_y), 0.6F));
  }
  const Colour hues[] = {{1, -1, 0}, {-0.5F, -0.5F, 1}, {0.37F, -1.37F, 1}, {-1.37F, 0.37F, 1}};
  for (const Colour& hue : hues) add(hue, 0, 0, 2.5F);
  for (int i = 0; i < 4; ++i) add(hues[i / 2], i % 2, 1 - i % 2, 0.7F);
  return Transposed(filters);
}

class Patches : public FixedSizeExtractor {
 public:
  explicit Patches(ImageShape shape) : FixedSizeExtractor({shape.width, shape.height, 3}), grid_(shape, 4) {}

  Index size() const override { return grid_.cells() * kChannels; }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return SaveAs("patches"); }

  void Compute(const Image& image, std::span<float> out) const override {
    Matrix responses = Matrix::Uninitialised(input().area(), filters_.cols());
    MultiplyBlock(CutPatches(image), Layout::kAsIs, filters_, Layout::kAsIs, responses);
    Matrix maps = Matrix::Uninitialised(input().area(), kChannels);
    RectifyBothSigns(responses, 0.5F, maps);
    grid_.Pool(maps, kChannels, out);
  }

  std::vector<Place> Places() const override {
    std::vector<Place> places;
    for (Index i = 0; i < size(); ++i) places.push_back(grid_.PlaceOf(i / kChannels));
    return places;
  }

 private:
  static constexpr Index kChannels = 2 * kFilters;

  SoftGrid grid_;
  Matrix filters_ = MakeFilters();
};

}  // namespace

std::unique_ptr<Extractor> MakeSoftGradients(ImageShape shape) {
  return std::make_unique<SoftGradients>(shape);
}

std::unique_ptr<Extractor> MakePatches(ImageShape shape) { return std::make_unique<Patches>(shape); }

}  // namespace fewsight
