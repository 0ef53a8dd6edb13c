#include "fewsight/detect/dense/loss.h"

#include <cmath>

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/kernels.h"

namespace fewsight {
namespace {

// An object's bell along one axis, on the cells from `first` on.
struct Profile {
  Index first = 0;
  std::vector<double> values;
  double sum = 0;

  Profile(double start, double length) {
    constexpr double kMinSigma = 0.5;  // So that the smallest object has cells.
    const double centre = start + length / 2;
    const double sigma = std::max(kLoss.sigma * length / 2, kMinSigma);
    const auto height = [&](double cell) {
      return std::exp(-0.5 * std::pow((cell + 0.5 - centre) / sigma, 2));
    };
    first = static_cast<Index>(std::floor(centre - 3 * sigma));
    for (Index cell = first; static_cast<double>(cell) < centre + 3 * sigma; ++cell)
      sum += values.emplace_back(height(static_cast<double>(cell)) / height(std::floor(centre)));
  }

  Index begin() const { return std::max<Index>(0, first); }
  Index end(Index cells) const { return std::min(cells, first + std::ssize(values)); }
  double operator[](Index cell) const { return values[cell - first]; }
};

void Ignore(const GroundTruthBox& object, Index rows, Index cols, Matrix& weights) {
  const Box box = object.box.Intersection({0, 0, static_cast<double>(cols), static_cast<double>(rows)});
  if (box.area() == 0) return;
  for (auto y = static_cast<Index>(box.y); y < rows && static_cast<double>(y) < box.y + box.height; ++y) {
    for (auto x = static_cast<Index>(box.x); x < cols && static_cast<double>(x) < box.x + box.width; ++x) {
      for (int label = 0; label < weights.cols(); ++label) {
        if (object.IsOf(label)) weights(y * cols + x, label) = 0;
      }
    }
  }
}

struct Overlap {
  float iou = 0;
  std::array<float, 4> by_logs{};  // The gradient of 1 - generalised IoU.
};

// Both boxes are given by their distances from one point.
Overlap Compare(const std::array<float, 4>& logs, const std::array<float, 4>& truth) {
  std::array<float, 4> guess{};
  std::array<float, 4> inner{};
  std::array<float, 4> outer{};
  for (int side = 0; side < 4; ++side) {
    guess[side] = std::exp(logs[side]);
    inner[side] = std::min(guess[side], truth[side]);
    outer[side] = std::max(guess[side], truth[side]);
  }
  const auto length = [](const std::array<float, 4>& box, int axis) {
    return std::max(0.0F, box[axis] + box[axis + 2]);
  };
  const auto area = [&](const std::array<float, 4>& box) { return length(box, 0) * length(box, 1); };
  const float shared = area(inner);
  const float joined = area(guess) + area(truth) - shared;
  const float hull = area(outer);
  Overlap overlap{.iou = shared / joined};
  for (int side = 0; side < 4; ++side) {  // The loss is 2 - shared / joined - joined / hull.
    const int across = 1 - side % 2;
    const bool inside = guess[side] < truth[side];
    const float d_shared = inside && shared > 0 ? length(inner, across) : 0;
    const float d_joined = length(guess, across) - d_shared;
    const float d_hull = inside ? 0 : length(outer, across);
    overlap.by_logs[side] = -guess[side] * ((d_shared - shared * d_joined / joined) / joined +
                                            (d_joined - joined * d_hull / hull) / hull);
  }
  return overlap;
}

}  // namespace

Targets MakeTargets(std::span<const GroundTruthBox> objects, Index rows, Index cols, Index classes) {
  Targets targets{.weights = Matrix(rows * cols, classes, 1)};
  const Box grid{0, 0, static_cast<double>(cols), static_cast<double>(rows)};
  for (const GroundTruthBox& object : objects) {
    if (!object.counts()) Ignore(object, rows, cols, targets.weights);
  }
  // Where objects of one class share a cell, the nearer and smaller gets it.
  BasicMatrix<int> owners(rows * cols, classes, -1);
  std::vector<double> claims;
  for (const GroundTruthBox& object : objects) {
    const Box& box = object.box;
    if (!object.counts() ||
        grid.Intersection({box.x - 1, box.y - 1, box.width + 2, box.height + 2}).area() == 0)
      continue;
    const Profile across(box.x, box.width);
    const Profile down(box.y, box.height);
    const double mass = across.sum * down.sum;
    const double smallness = std::pow(box.area(), -0.25);
    for (Index y = down.begin(); y < down.end(rows); ++y) {
      for (Index x = across.begin(); x < across.end(cols); ++x) {
        const double bell = down[y] * across[x];
        int& owner = owners(y * cols + x, object.label);
        if (bell < kLoss.min_bell || (owner >= 0 && claims[owner] >= bell * smallness)) continue;
        if (owner < 0) {
          owner = static_cast<int>(claims.size());
          claims.emplace_back();
          targets.positives.emplace_back();
        }
        claims[owner] = bell * smallness;
        const double left = static_cast<double>(x) + 0.5 - box.x;
        const double top = static_cast<double>(y) + 0.5 - box.y;
        targets.positives[owner] = {
            .cell = y * cols + x,
            .label = object.label,
            .bell = static_cast<float>(bell),
            .share = static_cast<float>(bell / mass),
            .distances = {float(left), float(top), float(box.width - left), float(box.height - top)}};
        targets.weights(y * cols + x, object.label) =
            static_cast<float>(std::min(1.0, kLoss.max_mass / mass));
      }
    }
  }
  return targets;
}

LossScales ScalesFor(std::span<const Targets> step) {
  float bells = 0;
  float objects = 0;
  for (const Targets& targets : step) {
    for (const Positive& one : targets.positives) {
      bells += one.bell * targets.weights(one.cell, one.label);
      objects += one.share;
    }
  }
  return {kLoss.class_weight / std::max(bells, 1.0F), kLoss.box_weight / std::max(objects, 1.0F)};
}

Matrix Probabilities(const HeadShape& shape, const Matrix& output) {
  constexpr float kLimit = 15;  // Of a logit. The cube of a smaller probability would be subnormal, and slow.
  Matrix probabilities(output.Cols(0, shape.classes));
  for (float& value : probabilities.values()) value = std::clamp(value, -kLimit, kLimit);
  Exp(-1, 0, probabilities.values());
  for (float& value : probabilities.values()) value = 1 / (1 + value);
  return probabilities;
}

Matrix LossGradient(const HeadShape& shape, const Matrix& output, const Targets& targets, LossScales scales) {
  Matrix gradient(output.rows(), output.cols());
  Matrix errors = Probabilities(shape, output);
  for (const Positive& one : targets.positives) {
    const Overlap overlap = Compare(LogDistances(shape, output.row(one.cell), one.label), one.distances);
    errors(one.cell, one.label) -= one.bell * overlap.iou;
    for (int side = 0; side < 4; ++side) {
      const float by_log = scales.boxes * one.share * overlap.by_logs[side];
      gradient(one.cell, shape.sides() + side) += by_log;
      gradient(one.cell, shape.sides(one.label) + side) += by_log;
    }
  }
  for (Index cell = 0; cell < output.rows(); ++cell) {
    for (Index label = 0; label < shape.classes; ++label) {
      const float error = errors(cell, label);
      gradient(cell, label) = scales.classes * targets.weights(cell, label) * error * std::abs(error);
    }
  }
  return gradient;
}

}  // namespace fewsight
