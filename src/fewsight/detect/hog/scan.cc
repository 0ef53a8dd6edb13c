#include "fewsight/detect/hog/scan.h"

#include <cmath>
#include <map>

#include "fewsight/base/parallel.h"
#include "fewsight/detect/hog/parameters.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// The kept pairs of cells by the step from the first to the second, because those share one map of
// intersections.
using PairsByStep = std::map<std::pair<int, int>, std::vector<Hit>>;

PairsByStep GroupPairs(const Template& model, const Channels& channels) {
  PairsByStep groups;
  if (!channels.curvature) return groups;
  const auto cols = static_cast<int>(model.shape.cols);
  const float* weight = &model.weights[model.shape.CellValues(channels)];
  for (const auto& [a, b] : CellPairs(model.shape)) {
    if (*weight != 0)
      groups[{b % cols - a % cols, b / cols - a / cols}].push_back({{0, a % cols, a / cols}, *weight});
    ++weight;
  }
  return groups;
}

void AddPairs(const HogMap& cells, const PairsByStep& groups, MutableView scores) {
  Matrix shared = Matrix::Uninitialised(cells.rows(), cells.cols());
  for (const auto& [step, pairs] : groups) {
    const auto [dx, dy] = step;
    std::ranges::fill(shared.values(), 0);
    const int left = std::max(0, -dx);
    for (int y = 0; y + dy < cells.rows(); ++y)
      AddIntersections(cells, {0, left, y}, {0, left + dx, y + dy},
                       shared.row(y).subspan(left, cells.cols() - std::abs(dx)));
    for (const auto& [first, weight] : pairs) {
      for (Index y = 0; y < scores.rows(); ++y)
        Axpy(weight, shared.row(y + first.y).subspan(first.x), scores.row(y));
    }
  }
}

// One product gives each of the template's columns at each place along a row; shifted, they add up to the
// scores. Odd rows are scored only beside scores above `threshold`, which saves nearly half the work.
Matrix ScoreLevel(const HogMap& cells, const Template& model, MatrixView columns, const PairsByStep& pairs,
                  float threshold) {
  Matrix scores(cells.rows() - model.shape.rows + 1, cells.cols() - model.shape.cols + 1, model.bias);
  if (!pairs.empty()) AddPairs(cells, pairs, scores);
  for (const Index odd : {0, 1}) {
    ParallelFor((scores.rows() + 1 - odd) / 2, 32, [&](Index begin, Index end) {
      Matrix parts = Matrix::Uninitialised(columns.rows(), cells.cols());
      for (Index y = 2 * begin + odd; y < 2 * end; y += 2) {
        const auto hopeless = [&](Index x) {
          return odd == 1 &&
                 std::max(scores(y - 1, x), scores(y + 1 < scores.rows() ? y + 1 : y - 1, x)) <= threshold;
        };
        Index left = 0;
        Index right = scores.cols();
        while (left < right && hopeless(left)) scores(y, left++) = -HUGE_VALF;
        while (left < right && hopeless(right - 1)) scores(y, --right) = -HUGE_VALF;
        if (left == right) continue;
        const Index width = std::min(RoundUp(right - left + columns.rows() - 1, 16), cells.cols() - left);
        MultiplyNarrow(columns,
                       cells.values.Rows(y * cells.channels, (y + model.shape.rows) * cells.channels)
                           .Cols(left, left + width),
                       parts.Cols(0, width));
        for (Index x = 0; x < parts.rows(); ++x)
          Axpy(1, parts.row(x).subspan(x), scores.row(y).subspan(left, right - left));
      }
    });
  }
  return scores;
}

Box Regress(const Template& model, const Box& box, std::span<const float> values) {
  double change[4];
  for (Index k = 0; k < 4; ++k)
    change[k] =
        std::clamp(Dot(values, model.regression.row(k)) + model.regression.row(k).back(), -1.0F, 1.0F);
  const double width = box.width * std::exp(change[2]);
  const double height = box.height * std::exp(change[3]);
  return {box.x + box.width * (0.5 + change[0]) - width / 2,
          box.y + box.height * (0.5 + change[1]) - height / 2, width, height};
}

Box Vote(const Detection& best, std::span<const Detection> all) {
  Box sum;
  double total = 0;
  for (const Detection& other : all) {
    if (other.box.IoU(best.box) <= kScan.vote_iou) continue;
    const double weight = std::exp(kScan.vote_sharpness * std::min(other.score - best.score, 5.0F));
    sum = {sum.x + weight * other.box.x, sum.y + weight * other.box.y, sum.width + weight * other.box.width,
           sum.height + weight * other.box.height};
    total += weight;
  }
  return sum.Scaled(1 / total, 1 / total);
}

}  // namespace

double ScaleFor(double side, WindowShape shape) {
  return kCell * std::sqrt(static_cast<double>(shape.inner_cells())) / side;
}

std::vector<Hit> Scan(const Pyramid& pyramid, const Channels& channels, const Template& model,
                      SizeRange sizes, float threshold, Index max_count) {
  const Matrix columns =
      Transposed({model.weights.data(), model.shape.rows * channels.count(), model.shape.cols});
  const PairsByStep pairs = GroupPairs(model, channels);
  std::vector<Hit> hits;
  for (int level = 0; level < std::ssize(pyramid.levels()); ++level) {
    const double side = std::sqrt(pyramid.BoxOf({level}, model.shape).area());
    if (!pyramid.Fits({level}, model.shape) || side < 0.88 * sizes.min || side > sizes.max) continue;
    const Matrix scores = ScoreLevel(pyramid.levels()[level].cells, model, columns, pairs, threshold);
    for (int y = 0; y < scores.rows(); ++y) {
      for (int x = 0; x < scores.cols(); ++x) {
        if (scores(y, x) > threshold) hits.push_back({{level, x, y}, scores(y, x)});
      }
    }
  }
  const auto end = hits.begin() + std::min(max_count, std::ssize(hits));
  std::partial_sort(hits.begin(), end, hits.end(), [](const Hit& a, const Hit& b) {
    return std::tie(b.score, a.window) < std::tie(a.score, b.window);
  });
  hits.erase(end, hits.end());
  return hits;
}

std::vector<Detection> FindObjects(const Pyramid& pyramid, const Channels& channels,
                                   std::span<const Template> templates, SizeRange sizes, const Box& frame,
                                   bool vote) {
  constexpr Index kMaxHits = 100'000;
  std::vector<Detection> all;
  for (const Template& model : templates) {
    std::vector<float> values(model.weights.size());
    for (Index weak = 0;
         const auto& [window, score] : Scan(pyramid, channels, model, sizes, kScan.min_score, kMaxHits)) {
      if (score < kPromising && ++weak > kScan.weak_hits) break;
      Box box = pyramid.BoxOf(window, model.shape);
      if (!model.regression.empty()) {
        pyramid.Read(window, model.shape, values);
        box = Regress(model, box, values);
      }
      box = box.Intersection(frame);
      if (std::min(box.width, box.height) > 2) all.push_back({box, score});
    }
  }
  std::vector<Detection> found;
  for (const Index i : NonMaxSuppression(all, kScan.nms_iou, 5000))
    found.push_back({vote ? Vote(all[i], all) : all[i].box, all[i].score});
  return found;
}

}  // namespace fewsight
