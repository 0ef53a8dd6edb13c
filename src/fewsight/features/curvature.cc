#include "fewsight/features/curvature.h"

#include <cmath>
#include <complex>
#include <nlohmann/json.hpp>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

using Complex = std::complex<float>;

constexpr Index kChord = 16;
constexpr float kSharpest = 0.25F;  // Radius 4 and tighter share the last bin.
constexpr float kTurn = 2 * std::numbers::pi_v<float>;

// Follows edge pixels from the chain's last, sides before corners, and clears them. `free` has a border of
// zeros.
void Walk(cv::Mat& free, std::vector<cv::Point>& chain) {
  static const cv::Point kSteps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
  while (true) {
    free.at<std::uint8_t>(chain.back()) = 0;
    const auto* const step = std::ranges::find_if(
        kSteps, [&](cv::Point to) { return free.at<std::uint8_t>(chain.back() + to) != 0; });
    if (step == std::end(kSteps)) return;
    chain.push_back(chain.back() + *step);
  }
}

// A point p under the chord a-b of a circle lies exactly curvature * |pa| * |pb| / 2 from it, so dividing the
// paper's sum of distances by the sum of those products gives true curvature. Pixel stairs pass through that
// sum, so it smooths first.
void MeasureChain(std::span<const cv::Point> chain, std::vector<Bend>& out) {
  const Index n = std::ssize(chain);
  const bool closed =
      n > 8 && std::max(std::abs(chain[0].x - chain[n - 1].x), std::abs(chain[0].y - chain[n - 1].y)) <= 1;
  const auto wrap = [&](Index i) {
    return !closed ? std::clamp<Index>(i, 0, n - 1) : i < 0 ? i + n : i >= n ? i - n : i;
  };
  std::vector<Complex> points(n);
  for (Index i = 0; i < n; ++i) points[i] = {static_cast<float>(chain[i].x), static_cast<float>(chain[i].y)};
  std::vector<Complex> smooth = points;
  for (int round = 0; round < 8; ++round) {
    for (Index i = closed ? 0 : 1; i < (closed ? n : n - 1); ++i)
      smooth[i] = 0.25F * (points[wrap(i - 1)] + points[wrap(i + 1)]) + 0.5F * points[i];
    std::swap(points, smooth);
  }
  const auto square = [](Complex z) { return z.real() * z.real() + z.imag() * z.imag(); };
  const Index chord = std::min(kChord, closed ? n / 3 : n - 1);
  std::vector<float> distances(n);
  std::vector<float> scales(n);
  for (Index first = 0; first < (closed ? n : n - chord); ++first) {
    const Complex span = points[wrap(first + chord)] - points[first];
    const float inverse = 1 / std::sqrt(std::max(square(span), 1e-12F));
    for (Index step = 1; step < chord; ++step) {
      const Index i = wrap(first + step);
      const Complex from = points[i] - points[first];
      distances[i] += (from.real() * span.imag() - from.imag() * span.real()) * inverse;
      scales[i] += std::sqrt(square(from) * square(span - from)) / 2;
    }
  }
  for (Index i = 0; i < n; ++i) {
    if (scales[i] <= 0) continue;
    const Complex tangent = (points[wrap(i + 3)] - points[wrap(i - 3)]) * (distances[i] < 0 ? -1.0F : 1.0F);
    out.push_back({chain[i].x - 1, chain[i].y - 1, std::abs(distances[i]) / scales[i],
                   cv::fastAtan2(tangent.real(), -tangent.imag()) * kTurn / 360});
  }
}

class Curvature : public FixedSizeExtractor {
 public:
  Curvature() : FixedSizeExtractor({kSide, kSide, 1}) {}

  Index size() const override { return kCells * kCurvatureBins + kCells * (kCells - 1) / 2; }
  nlohmann::json Save(const std::string&, ModelArrays&) const override { return SaveAs("curvature"); }

  void Compute(const Image& image, std::span<float> out) const override {
    BasicMatrix<std::uint8_t> bytes(kSide, kSide);
    std::ranges::transform(image.pixels, bytes.data(),
                           [](float value) { return std::uint8_t(std::clamp(256 * value, 0.0F, 255.0F)); });
    const Matrix cells = CurvatureCells(bytes);
    std::ranges::copy(cells.values(), out.begin());
    Normalise(out.first(cells.values().size()));
    SelfSimilarity(cells, out.subspan(cells.values().size()));
  }

 private:
  static constexpr int kSide = 64;
  static constexpr Index kCells = Index{kSide / kCurvatureCell} * (kSide / kCurvatureCell);
};

}  // namespace

// The paper's Pb edges take seconds. Canny's thresholds follow the picture's contrast.
std::vector<Bend> MeasureBends(BasicView<const std::uint8_t> grey) {
  const cv::Mat source(int(grey.rows()), int(grey.cols()), CV_8U, const_cast<std::uint8_t*>(grey.data()),
                       grey.stride());
  cv::Mat smooth;
  cv::Mat dx;
  cv::Mat dy;
  cv::GaussianBlur(source, smooth, {5, 5}, 1);
  cv::spatialGradient(smooth, dx, dy);
  cv::Mat sizes;
  cv::magnitude(cv::Mat_<float>(dx), cv::Mat_<float>(dy), sizes);
  const double high = std::max(1.5 * cv::mean(sizes)[0], 8.0);
  cv::Mat free;
  cv::Canny(dx, dy, free, 0.4 * high, high, /*L2gradient=*/true);
  cv::copyMakeBorder(free, free, 1, 1, 1, 1, cv::BORDER_CONSTANT);

  std::vector<Bend> bends;
  std::vector<cv::Point> chain;
  for (int y = 1; y < free.rows; ++y) {
    for (int x = 1; x < free.cols; ++x) {
      if (free.at<std::uint8_t>(y, x) == 0) continue;
      chain = {{x, y}};
      Walk(free, chain);
      std::ranges::reverse(chain);
      Walk(free, chain);
      if (chain.size() >= 6) MeasureChain(chain, bends);
    }
  }
  for (Bend& bend : bends)
    bend.strength = std::min(1.0F, sizes.at<float>(bend.y, bend.x) / static_cast<float>(2 * high));
  return bends;
}

Matrix CurvatureCells(BasicView<const std::uint8_t> grey) {
  const Index cols = grey.cols() / kCurvatureCell;
  const Index rows = grey.rows() / kCurvatureCell;
  Matrix cells(cols * rows, kCurvatureBins);
  if (cells.empty()) return cells;
  for (const Bend& bend : MeasureBends(grey.Rows(0, rows * kCurvatureCell).Cols(0, cols * kCurvatureCell))) {
    const std::span cell = cells.row(bend.y / kCurvatureCell * cols + bend.x / kCurvatureCell);
    constexpr Index kDirections = kCurvatureBins - kBendBins;
    cell[static_cast<Index>(std::min<float>(kBendBins * std::sqrt(bend.curvature / kSharpest),
                                            kBendBins - 1))] += bend.strength / kCurvatureCell;
    cell[kBendBins + static_cast<Index>(bend.inward * kDirections / kTurn) % kDirections] +=
        bend.strength / kCurvatureCell;
  }
  return cells;
}

void SelfSimilarity(MatrixView cells, std::span<float> out) {
  const Matrix by_bin = Transposed(cells);
  std::ranges::fill(out, 0);
  std::span<float> rest = out;
  for (Index a = 0; a + 1 < cells.rows(); ++a) {
    const std::span pairs = rest.first(cells.rows() - a - 1);
    for (Index bin = 0; bin < cells.cols(); ++bin) {
      const float own = cells(a, bin);
      const float* const others = &by_bin(bin, a + 1);
      for (std::size_t b = 0; own > 0 && b < pairs.size(); ++b) pairs[b] += std::min(own, others[b]);
    }
    rest = rest.subspan(pairs.size());
  }
  Normalise(out);
}

std::unique_ptr<Extractor> MakeCurvature() { return std::make_unique<Curvature>(); }

}  // namespace fewsight
