#include "fewsight/learn/selection/embedded.h"

#include <array>
#include <cmath>
#include <map>

#include "fewsight/base/random.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr float kCost = 4;
constexpr float kSoftness = 0.25F;  // Of the quadratic term that makes the linear programme's dual smooth.
constexpr Index kMaxSquareRows = 1500;
constexpr Index kCachedValues = 1 << 16;

// For a range of features, margins(i, j) = sign_i * (what feature j adds to row i's score, less its mean over
// the SVM's rows).
class Margins {
 public:
  // `weights` and `mean` are of the columns from `first` on. Sparse data comes whole.
  Margins(const AnyMatrix& data, std::span<const Index> rows, std::span<const float> signs, Index first,
          std::span<const float> weights, std::span<const float> mean, Index width)
      : centre_(weights.size() / width) {
    for (Index j = 0; j < std::ssize(weights); ++j) centre_[j / width] += weights[j] * mean[j];
    if (data.is_dense()) added_.dense = Matrix(std::ssize(rows), std::ssize(centre_));
    added_.sparse.cols = std::ssize(centre_);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      signs_.push_back(signs[rows[i]]);
      for (Index f = 0, j = 0; data.is_dense() && f < std::ssize(centre_); ++f) {
        for (const Index end = j + width; j < end; ++j)
          added_.dense(i, f) += weights[j] * data.dense(rows[i], first + j);
      }
      if (data.is_dense()) continue;
      data.sparse.ForEachIn(rows[i],
                            [&](Index j, float value) { added_.sparse.Add(j / width, weights[j] * value); });
      added_.sparse.EndRow();
    }
  }

  void AddTimes(std::span<const float> theta, std::span<float> out) const {
    const float shift = Dot(centre_, theta);
    for (Index i = 0; i < std::ssize(out); ++i) out[i] += signs_[i] * (added_.Dot(i, theta) - shift);
  }

  std::vector<float> Gains(std::span<const float> beta) const {
    std::vector<float> out(centre_.size());
    for (Index i = 0; i < std::ssize(beta); ++i) {
      if (beta[i] != 0) added_.AddRowTo(i, beta[i] * signs_[i], out);
    }
    Axpy(-Dot(beta, signs_), centre_, out);
    return out;
  }

 private:
  AnyMatrix added_;
  std::vector<float> centre_;
  std::vector<float> signs_;
};

// Minimises price . theta + cost * sum(max(0, need - margins theta)) + softness |theta|^2 / 2 over 0 <= theta
// <= 1, by accelerated projected ascent on the dual, which has one unknown for each row.
std::vector<float> ThetaStep(std::span<const Margins> ranges, std::span<const float> need,
                             std::span<const float> price, float cost, int steps) {
  std::vector<float> theta(price.size());
  // Both products of a range are made while it is in the cache. Without `priced`, theta is the plain gains.
  const auto margins_for = [&](std::span<const float> beta, bool priced) {
    std::vector<float> met(need.size());
    for (std::size_t first = 0; const Margins& range : ranges) {
      const std::vector<float> gains = range.Gains(beta);
      for (std::size_t j = 0; j < gains.size(); ++j)
        theta[first + j] =
            priced ? std::clamp((gains[j] - price[first + j]) / kSoftness, 0.0F, 1.0F) : gains[j];
      range.AddTimes({&theta[first], gains.size()}, met);
      first += gains.size();
    }
    return met;
  };
  std::vector<float> probe(need.size(), 1);
  for (int i = 0; i < 6; ++i) {
    Normalise(probe);
    probe = margins_for(probe, /*priced=*/false);
  }
  const float rate = kSoftness / std::max(1e-30F, std::sqrt(Dot(probe, probe)));
  std::vector<float> beta(need.size());
  std::vector<float> ahead = beta;
  for (int step = 0; step < steps; ++step) {
    const std::vector<float> met = margins_for(ahead, /*priced=*/true);
    const float momentum = static_cast<float>(step) / static_cast<float>(step + 3);
    for (std::size_t i = 0; i < beta.size(); ++i) {
      const float next = std::clamp(ahead[i] + rate * (need[i] - met[i]), 0.0F, cost);
      ahead[i] = next + momentum * (next - std::exchange(beta[i], next));
    }
  }
  margins_for(beta, /*priced=*/true);
  return theta;
}

FeatureWeights WeighOnce(const RelativeSvm& fitter, std::span<const Index> fit, std::span<const Index> check,
                         std::span<const float> signs, const SelectionOptions& options,
                         const Progress& progress) {
  const AnyMatrix& data = fitter.data();
  const LinearSvm svm = fitter.Fit(fit, signs, progress);
  std::vector<float> sizes(data.cols() / options.width);
  for (Index j = 0; j < data.cols(); ++j) sizes[j / options.width] += svm.weights[j] * svm.weights[j];
  const float unit = std::max(1e-30F, Sum(sizes) / static_cast<float>(sizes.size()));
  std::vector<float> price;
  for (float& size : sizes) price.push_back(((size /= unit) + 1) / 2);
  const std::vector<float> mean = data.Mean(fit);
  const Index step =
      data.is_dense() ? options.width * std::max<Index>(512, RoundUp(kCachedValues / std::ssize(check), 16))
                      : data.cols();
  std::vector<Margins> margins;
  for (Index first = 0; first < data.cols(); first += step) {
    margins.emplace_back(data, check, signs, first,
                         std::span(svm.weights).subspan(first, std::min(step, data.cols() - first)),
                         std::span(mean).subspan(first), options.width);
  }
  const float bias = svm.intercept + Dot(svm.weights, mean);
  std::vector<float> need;
  for (const Index row : check) need.push_back(1 - signs[row] * bias);
  return {ThetaStep(margins, need, price, fitter.cost() / unit, options.steps), std::move(sizes)};
}

// Each sign is halved, or the groups are. A sign that a half would lack is in both.
std::array<std::vector<Index>, 2> Halve(std::span<const Index> rows, std::span<const float> signs,
                                        std::span<const int> groups, Random random) {
  std::array<std::vector<Index>, 2> halves;
  std::map<int, std::size_t> half_of_group;
  std::size_t turns[2] = {};
  for (const Index place : random.Sample(std::ssize(rows), std::ssize(rows))) {
    const Index row = rows[place];
    halves[(groups.empty() ? turns[signs[row] > 0 ? 1 : 0]++
                           : half_of_group.try_emplace(groups[row], half_of_group.size()).first->second) %
           2]
        .push_back(row);
  }
  for (std::vector<Index>& half : halves) {
    for (const float sign : {-1.0F, 1.0F}) {
      const auto has_sign = [&](Index row) { return signs[row] == sign; };
      if (std::ranges::none_of(half, has_sign))
        std::ranges::copy_if(rows, std::back_inserter(half), has_sign);
    }
  }
  return halves;
}

}  // namespace

RelativeSvm::RelativeSvm(const AnyMatrix& data) : data_(data) {
  const std::vector<float> mean = data.Mean();
  double spread = -Dot(mean, mean);
  for (Index i = 0; i < data.rows(); ++i)
    spread += Dot(data.ValuesOf(i), data.ValuesOf(i)) / static_cast<double>(data.rows());
  cost_ = kCost / static_cast<float>(std::max(spread, 1e-6));
  if (!data.is_dense() || data.rows() > kMaxSquareRows || data.cols() < 4 * data.rows()) return;
  Eigensystem system = SymmetricEigensystem(RowProducts(data.dense, data.dense));
  for (float& value : system.values) value = std::sqrt(std::max(value, 0.0F));
  ScaleColumns(system.vectors, system.values);
  square_.dense = std::move(system.vectors);
}

LinearSvm RelativeSvm::Fit(std::span<const Index> rows, std::span<const float> signs,
                           const Progress& progress) const {
  LinearSvm svm = FitLinearSvm(square_.is_dense() ? square_ : data_, rows, signs,
                               {.cost = cost_, .tolerance = 0.02F, .max_epochs = 300}, progress);
  if (!square_.is_dense()) return svm;
  const float at_mean = svm.intercept + Dot(svm.weights, square_.Mean(rows));
  const std::vector<float> mean = data_.Mean(rows);
  svm.weights.assign(data_.cols(), 0);
  float balance = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    data_.AddRowTo(rows[i], svm.duals[i] * signs[rows[i]], svm.weights);
    balance += svm.duals[i] * signs[rows[i]];
  }
  Axpy(-balance, mean, svm.weights);
  svm.intercept = at_mean - Dot(svm.weights, mean);
  return svm;
}

FeatureWeights WeighFeatures(const RelativeSvm& svm, std::span<const Index> rows,
                             std::span<const float> signs, const SelectionOptions& options,
                             const Progress& progress) {
  const std::vector<FeatureWeights> runs = ParallelMap(2 * Index{options.repeats}, 1, [&](Index run, Index) {
    const auto halves = Halve(rows, signs, options.groups, Random(options.seed + run / 2));
    return WeighOnce(svm, halves[run % 2], halves[1 - run % 2], signs, options, progress);
  });
  FeatureWeights mean{std::vector<float>(runs[0].theta.size()), std::vector<float>(runs[0].theta.size())};
  for (const FeatureWeights& run : runs) {
    Axpy(1 / static_cast<float>(runs.size()), run.theta, mean.theta);
    Axpy(1 / static_cast<float>(runs.size()), run.size, mean.size);
  }
  return mean;
}

}  // namespace fewsight
