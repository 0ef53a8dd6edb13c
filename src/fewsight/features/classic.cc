#include "fewsight/features/classic.h"

#include <cmath>
#include <numbers>

#include "fewsight/features/maps.h"
#include "fewsight/math/kernels.h"

namespace fewsight {
namespace {

class Pixels : public Extractor {
 public:
  explicit Pixels(ImageShape shape) : shape_(shape) {}

  ImageShape input() const override { return shape_; }
  Index size() const override { return shape_.area() * shape_.channels; }
  void Describe(const Image& image, std::span<float> out) const override {
    std::ranges::copy(image.pixels, out.begin());
  }

  std::vector<Place> Places() const override {
    const auto share = [](Index at, int side) {
      return (static_cast<float>(at % side) + 0.5F) / static_cast<float>(side);
    };
    std::vector<Place> places;
    for (Index i = 0; i < size(); ++i) {
      places.push_back({share(i, shape_.width), share(i / shape_.width, shape_.height),
                        2 * share(0, std::min(shape_.width, shape_.height))});
    }
    return places;
  }

 private:
  ImageShape shape_;
};

class Hog : public Extractor {
 public:
  explicit Hog(ImageShape shape)
      : shape_{std::max(shape.width, 8), std::max(shape.height, 8), 1},
        cell_(std::min(shape_.width, shape_.height) > 32 ? 8 : 4),
        across_(shape_.width / cell_),
        down_(shape_.height / cell_) {}

  ImageShape input() const override { return shape_; }
  Index size() const override { return (across_ - 1) * (down_ - 1) * kBlock; }

  void Describe(const Image& image, std::span<float> out) const override {
    const Matrix cells = Histograms(image);
    for (Index i = 0; i < size(); i += kBins) std::ranges::copy(cells.row(CellOf(i)), &out[i]);
    for (Index i = 0; i < size(); i += kBlock) {
      const std::span block = out.subspan(i, kBlock);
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
      places.push_back({share(CellOf(i) % across_, shape_.width), share(CellOf(i) / across_, shape_.height),
                        2 * share(0, shape_.width), gradient + kPi / 2});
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
    return (block / (across_ - 1) + corner / 2) * across_ + block % (across_ - 1) + corner % 2;
  }

  // Each pixel's gradient is shared between the two nearest directions.
  Matrix Histograms(const Image& image) const {
    Matrix gradients = Matrix::Uninitialised(3, shape_.area());
    Gradients({image.pixels.data(), shape_.height, shape_.width}, gradients.row(0), gradients.row(1),
              gradients.row(2));
    ToUnsignedAngles(gradients.row(0), gradients.row(1));
    Matrix cells(across_ * down_, kBins);
    for (Index y = 0; y < down_ * cell_; ++y) {
      for (Index x = 0; x < across_ * cell_; ++x) {
        const Index pixel = y * shape_.width + x;
        const float position = gradients(0, pixel) * (kBins / kPi) + (kBins - 0.5F);
        const auto bin = static_cast<int>(position);
        const float upper = position - static_cast<float>(bin);
        const std::span histogram = cells.row(int(y) / cell_ * across_ + int(x) / cell_);
        histogram[bin % kBins] += (1 - upper) * gradients(2, pixel);
        histogram[(bin + 1) % kBins] += upper * gradients(2, pixel);
      }
    }
    return cells;
  }

  ImageShape shape_;
  int cell_;
  Index across_;
  Index down_;
};

}  // namespace

std::unique_ptr<Extractor> MakePixels(ImageShape shape) { return std::make_unique<Pixels>(shape); }
std::unique_ptr<Extractor> MakeHog(ImageShape shape) { return std::make_unique<Hog>(shape); }

}  // namespace fewsight
