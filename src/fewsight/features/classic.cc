#include "fewsight/features/classic.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "fewsight/features/maps.h"
#include "fewsight/math/kernels.h"

namespace fewsight {
namespace {

class Pixels : public FixedSizeExtractor {
 public:
  explicit Pixels(ImageShape shape) : FixedSizeExtractor(shape) {}

  Index size() const override { return input().area() * input().channels; }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return SaveAs("pixels"); }
  void Compute(const Image& image, std::span<float> out) const override {
    std::ranges::copy(image.pixels, out.begin());
  }

  std::vector<Place> Places() const override {
    const auto share = [](Index at, int side) {
      return (static_cast<float>(at % side) + 0.5F) / static_cast<float>(side);
    };
    std::vector<Place> places;
    for (Index i = 0; i < size(); ++i) {
      places.push_back({share(i, input().width), share(i / input().width, input().height),
                        2 * share(0, std::min(input().width, input().height))});
    }
    return places;
  }

 private:
};

class Hog : public FixedSizeExtractor {
 public:
  explicit Hog(ImageShape shape)
      : FixedSizeExtractor({std::max(shape.width, 8), std::max(shape.height, 8), 1}),
        cell_(std::min(input().width, input().height) > 32 ? 8 : 4),
        cols_(input().width / cell_),
        rows_(input().height / cell_) {}

  Index size() const override { return (cols_ - 1) * (rows_ - 1) * kBlock; }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return SaveAs("hog"); }

  void Compute(const Image& image, std::span<float> out) const override {
    const Matrix cells = Histograms(image);
    for (Index i = 0; i < size(); i += kBins) std::ranges::copy(cells.row(CellOf(i)), &out[i]);
    for (Index i = 0; i < size(); i += kBlock) {
      const std::span block = out.subspan(i, kBlock);
      if (Dot(block, block) < 1e-9F) std::ranges::fill(block, 0);  // Only rounding.
      for (const float cap : {0.2F, 1.0F}) {
        const float gain = 1 / std::sqrt(Dot(block, block) + 1e-6F);
        for (float& value : block) value = std::min(value * gain, cap);
      }
    }
  }

  std::vector<Place> Places() const override {
    const auto share = [&](Index cell, int side) {
      return (static_cast<float>(cell) + 0.5F) * static_cast<float>(cell_) / static_cast<float>(side);
    };
    std::vector<Place> places;
    for (Index i = 0; i < size(); ++i) {
      const float gradient = (static_cast<float>(i % kBins) + 0.5F) * kPi / kBins;
      places.push_back({share(CellOf(i) % cols_, input().width), share(CellOf(i) / cols_, input().height),
                        2 * share(0, input().width), gradient + kPi / 2});
    }
    return places;
  }

 private:
  static constexpr Index kBins = 9;
  static constexpr Index kBlock = 4 * kBins;
  static constexpr float kPi = std::numbers::pi_v<float>;

  Index CellOf(Index feature) const {
    const Index block = feature / kBlock;
    const Index corner = feature % kBlock / kBins;
    return (block / (cols_ - 1) + corner / 2) * cols_ + block % (cols_ - 1) + corner % 2;
  }

  // Each pixel's gradient is shared between the two nearest directions.
  Matrix Histograms(const Image& image) const {
    Matrix gradients = Matrix::Uninitialised(3, input().area());
    Gradients({image.pixels.data(), input().height, input().width}, gradients.row(0), gradients.row(1),
              gradients.row(2));
    ToUnsignedAngles(gradients.row(0), gradients.row(1));
    Matrix cells(cols_ * rows_, kBins);
    for (Index y = 0; y < rows_ * cell_; ++y) {
      for (Index x = 0; x < cols_ * cell_; ++x) {
        const Index pixel = y * input().width + x;
        const float position = gradients(0, pixel) * (kBins / kPi) + (kBins - 0.5F);
        const auto bin = static_cast<int>(position);
        const float upper = position - static_cast<float>(bin);
        const std::span histogram = cells.row(int(y) / cell_ * cols_ + int(x) / cell_);
        histogram[bin % kBins] += (1 - upper) * gradients(2, pixel);
        histogram[(bin + 1) % kBins] += upper * gradients(2, pixel);
      }
    }
    return cells;
  }

  int cell_;
  Index cols_;
  Index rows_;
};

}  // namespace

std::unique_ptr<Extractor> MakePixels(ImageShape shape) { return std::make_unique<Pixels>(shape); }
std::unique_ptr<Extractor> MakeHog(ImageShape shape) { return std::make_unique<Hog>(shape); }

}  // namespace fewsight
