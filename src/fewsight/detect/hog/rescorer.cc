#include "fewsight/detect/hog/rescorer.h"

#include <cmath>

#include "fewsight/features/curvature.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kToken = 384;

Box Grown(const Box& box, double across, double down) {
  return {box.x - across * box.width, box.y - down * box.height, (1 + 2 * across) * box.width,
          (1 + 2 * down) * box.height};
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
  Append(ComputeCells(photo.Cut(around, (kSide + 1) * kCell, (kSide + 1) * kCell), palette,
                      kGradientChannels + kColourChannels, 0)
             .values.values(),
         1, out);
  Matrix bends = CurvatureCells(ToGrey(photo.Cut(around, kSide * kCurvatureCell, kSide * kCurvatureCell)));
  std::vector<float> pairs(bends.rows() * (bends.rows() - 1) / 2);
  SelfSimilarity(bends, pairs);
  SignedRoots(bends.values(), bends.values());
  Append(bends.values(), 0.25F, out);
  Append(pairs, 0.25F, out);
  Normalise(out);
  return out;
}

Box Glance::PatchBox(Index patch) const {
  const double side = std::round(std::sqrt(patches.rows()));
  const double down = std::floor(static_cast<double>(patch) / side);
  return {seen.x + seen.width * (static_cast<double>(patch) / side - down),
          seen.y + seen.height * down / side, seen.width / side, seen.height / side};
}

Glance Look(const Extractor& network, const Photo& photo, const Box& box) {
  constexpr double kAround = 0.35;
  const double aspect = std::sqrt(std::clamp(box.width / box.height, 0.25, 4.0));
  Glance glance{Grown(box, kAround / aspect, kAround * aspect).Within(photo.frame())};
  std::vector<float> tokens(network.size());
  network.Describe(ToImage(photo.Cut(glance.seen, network.least_side(), network.least_side())), tokens);
  glance.pooled.assign(tokens.begin(), tokens.begin() + kToken);
  glance.patches = Matrix({&tokens[kToken], network.size() / kToken - 1, kToken});
  NormaliseRows(glance.patches);
  return glance;
}

// Patches far from the first box count a little against, so that a neighbour is not drawn in.
Box Outline(const Glance& glance, std::span<const float> inside, const Box& start) {
  const Index side = std::lround(std::sqrt(glance.patches.rows()));
  Matrix sums(side + 1, side + 1);
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const Box patch = glance.PatchBox(y * side + x);
      const float prior = 0.2F * static_cast<float>(2 * patch.Within(start).area() / patch.area() - 1);
      const float vote =
          std::clamp(Dot(glance.patches.row(y * side + x), inside) + inside.back(), -1.0F, 1.0F) + prior;
      sums(y + 1, x + 1) = vote + sums(y, x + 1) + sums(y + 1, x) - sums(y, x);
    }
  }
  Box best = start;
  float most = 0;
  for (Index first = 0; first < side * side; ++first) {
    const Index top = first / side;
    const Index left = first % side;
    for (Index bottom = top + 3; bottom <= side; ++bottom) {
      for (Index right = left + 3; right <= side; ++right) {
        const float sum = sums(bottom, right) - sums(top, right) - sums(bottom, left) + sums(top, left);
        if (sum <= most) continue;
        most = sum;
        best = glance.PatchBox(first);
        best.width *= static_cast<double>(right - left);
        best.height *= static_cast<double>(bottom - top);
      }
    }
  }
  constexpr double kTrust = 0.65;  // Patches are coarse, and the first box is a second opinion.
  return {std::lerp(start.x, best.x, kTrust), std::lerp(start.y, best.y, kTrust),
          std::lerp(start.width, best.width, kTrust), std::lerp(start.height, best.height, kTrust)};
}

std::vector<float> DescribeBox(const Glance& glance, const Box& box) {
  Matrix means(2, kToken);
  for (Index patch = 0; patch < glance.patches.rows(); ++patch) {
    const auto share =
        static_cast<float>(glance.PatchBox(patch).Within(box).area() / glance.PatchBox(patch).area());
    Axpy(share, glance.patches.row(patch), means.row(0));
    Axpy(1 - share, glance.patches.row(patch), means.row(1));
  }
  std::vector<float> out;
  Append(glance.pooled, 0.7F, out);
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

Index CountWorthALook(std::span<const Detection> found, bool network) {
  const Index likely =
      std::ranges::count_if(found, [](const Detection& one) { return one.score > kPromising; });
  return std::min<Index>(std::ssize(found), likely + (network ? 5 : 3));
}

}  // namespace fewsight
