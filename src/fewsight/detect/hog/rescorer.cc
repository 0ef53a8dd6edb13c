#include "fewsight/detect/hog/rescorer.h"

#include <cmath>

#include "fewsight/detect/hog/parameters.h"
#include "fewsight/features/curvature.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

Box Grown(const Box& box, double x, double y) {
  return {box.x - x * box.width, box.y - y * box.height, (1 + 2 * x) * box.width, (1 + 2 * y) * box.height};
}

void Append(std::span<const float> part, float weight, std::vector<float>& out) {
  const float gain = weight / std::sqrt(std::max(Dot(part, part), 1e-12F));
  for (const float value : part) out.push_back(gain * value);
}

}  // namespace

std::vector<float> DescribeBox(const Photo& photo, const Palette& palette, const Box& box) {
  constexpr Index kSide = 6;  // In cells.
  const Box around = Grown(box, 0.125, 0.125);
  std::vector<float> out;
  Append(ComputeHog(photo.Cut(around, (kSide + 1) * kCell, (kSide + 1) * kCell), palette,
                    kGradientChannels + kColourChannels, 0)
             .values.values(),
         1, out);
  Matrix bends = CurvatureCells(ToGrey(photo.Cut(around, kSide * kCurvatureCell, kSide * kCurvatureCell)));
  std::vector<float> pairs(bends.rows() * (bends.rows() - 1) / 2);
  SelfSimilarity(bends, pairs);
  SignedRoots(bends.values(), bends.values());
  Append(bends.values(), kRescoring.curvature_weight, out);
  Append(pairs, kRescoring.curvature_weight, out);
  Normalise(out);
  return out;
}

Box RoiTokens::PatchBox(Index patch) const {
  const double side = std::round(std::sqrt(patches.rows()));
  const double y = std::floor(static_cast<double>(patch) / side);
  return {seen.x + seen.width * (static_cast<double>(patch) / side - y), seen.y + seen.height * y / side,
          seen.width / side, seen.height / side};
}

RoiTokens ExtractRoi(const FeaturePipeline& network, const Photo& photo, const Box& box) {
  const double aspect = std::sqrt(std::clamp(box.width / box.height, 0.25, 4.0));
  RoiTokens roi{
      Grown(box, kRescoring.context / aspect, kRescoring.context * aspect).Intersection(photo.frame())};
  const ExtractorInfo info = network.info();
  roi.pooled.resize(info.size);
  TokenGrid grid;
  network.Extract(ToImage(photo.Cut(roi.seen, info.min_side, info.min_side)), roi.pooled, &grid);
  roi.patches = std::move(grid.tokens);
  NormaliseRows(roi.patches);
  return roi;
}

// Patches far from the first box count a little against, so that a neighbour is not drawn in.
Box RefineBox(const RoiTokens& roi, std::span<const float> inside, const Box& start) {
  const Index side = std::lround(std::sqrt(roi.patches.rows()));
  Matrix sums(side + 1, side + 1);
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const Box patch = roi.PatchBox(y * side + x);
      const float prior =
          kRescoring.prior * static_cast<float>(2 * patch.Intersection(start).area() / patch.area() - 1);
      const float vote =
          std::clamp(Dot(roi.patches.row(y * side + x), inside) + inside.back(), -1.0F, 1.0F) + prior;
      sums(y + 1, x + 1) = vote + sums(y, x + 1) + sums(y + 1, x) - sums(y, x);
    }
  }
  Box best = start;
  float max_sum = 0;
  for (Index first = 0; first < side * side; ++first) {
    const Index top = first / side;
    const Index left = first % side;
    for (Index bottom = top + 3; bottom <= side; ++bottom) {
      for (Index right = left + 3; right <= side; ++right) {
        const float sum = sums(bottom, right) - sums(top, right) - sums(bottom, left) + sums(top, left);
        if (sum <= max_sum) continue;
        max_sum = sum;
        best = roi.PatchBox(first);
        best.width *= static_cast<double>(right - left);
        best.height *= static_cast<double>(bottom - top);
      }
    }
  }

  return {std::lerp(start.x, best.x, kRescoring.trust), std::lerp(start.y, best.y, kRescoring.trust),
          std::lerp(start.width, best.width, kRescoring.trust),
          std::lerp(start.height, best.height, kRescoring.trust)};
}

std::vector<float> DescribeBox(const RoiTokens& roi, const Box& box) {
  Matrix means(2, roi.patches.cols());
  for (Index patch = 0; patch < roi.patches.rows(); ++patch) {
    const auto share =
        static_cast<float>(roi.PatchBox(patch).Intersection(box).area() / roi.PatchBox(patch).area());
    Axpy(share, roi.patches.row(patch), means.row(0));
    Axpy(1 - share, roi.patches.row(patch), means.row(1));
  }
  std::vector<float> out;
  Append(roi.pooled, 0.7F, out);
  Append(means.row(0), 1, out);
  Append(means.row(1), 0.7F, out);
  Normalise(out);
  return out;
}

std::vector<float> Rescorer::Score(Matrix descriptions) const {
  for (Index i = 0; i < descriptions.rows(); ++i) Axpy(-1, centre, descriptions.row(i));
  NormaliseRows(descriptions);
  const Matrix scores = readout.Predict(descriptions);
  return {scores.values().begin(), scores.values().end()};
}

Index CountToRescore(std::span<const Detection> found, bool network) {
  const Index likely =
      std::ranges::count_if(found, [](const Detection& one) { return one.score > kPromising; });
  return std::min<Index>(std::ssize(found), likely + (network ? 5 : 3));
}

}  // namespace fewsight
