#include "fewsight/learn/selection/select.h"

#include <cmath>

#include "fewsight/learn/selection/embedded.h"

namespace fewsight {
namespace {

constexpr int kFolds = 5;
constexpr float kConfirmed = 0.5F;
constexpr Index kMaxCheckedRows = 5000;  // The curve of a larger table is that of a sample.

struct Ranking {
  std::vector<float> importance;  // Confirmed features come before all others.
  Index confirmed = 0;

  std::vector<Index> Best(Index count) const {
    std::vector<Index> best = Largest(importance, count);
    std::ranges::sort(best);
    return best;
  }
};

// The labelled rows, encoded. Rows are positions among the examples.
class Problem {
 public:
  Problem(const AnyMatrix& data, const Examples& examples, const SelectOptions& options,
          const Progress& progress)
      : data_(data),
        examples_(examples),
        options_(options),
        progress_(progress),
        encoding_(LearnEncoding(data, examples.rows, options.intersection)),
        encoded_(encoding_.Apply(data, examples.rows)),
        svm_(encoded_),
        signs_(examples.class_count == 2 ? 1 : examples.class_count, examples.size(), -1) {
    for (Index i = 0; i < examples.size(); ++i) {
      if (examples.classes[i] < signs_.rows()) signs_(examples.classes[i], i) = 1;
    }
  }

  Ranking Rank(std::span<const Index> rows, int repeats) const {
    const Index features = data_.cols();
    std::vector<float> theta(features);
    Ranking ranking{std::vector<float>(features)};
    for (Index c = 0; c < signs_.rows(); ++c) {
      const FeatureWeights own =
          WeighFeatures(svm_, rows, signs_.row(c),
                        {.width = encoding_.width(), .repeats = repeats, .seed = options_.seed}, progress_);
      for (Index j = 0; j < features; ++j) {
        theta[j] = std::max(theta[j], own.theta[j]);
        ranking.importance[j] += (own.theta[j] + 0.01F) * std::sqrt(own.size[j]);
      }
    }
    for (Index j = 0; j < features; ++j) {
      if (theta[j] < kConfirmed) ranking.importance[j] = -1 / (1 + ranking.importance[j]);
      ranking.confirmed += theta[j] >= kConfirmed ? 1 : 0;
    }
    return ranking;
  }

  Index Count(const Ranking& ranking) const {
    return options_.keep.value_or(std::max<Index>(1, std::min(ranking.confirmed, data_.cols() / 2)));
  }

  // Fits to some rows, and also gives the scores of others.
  SelectedScorer Fit(std::span<const Index> features, std::span<const Index> rows,
                     std::span<const Index> others, Matrix& scores) const {
    SelectedScorer scorer{encoding_.Only(features)};
    const AnyMatrix encoded = scorer.encoding.Apply(data_, examples_.rows);
    const RelativeSvm svm(encoded);
    scorer.weights = Matrix(examples_.class_count, encoded.cols());
    scorer.offsets.resize(examples_.class_count);
    scores = Matrix(std::ssize(others), examples_.class_count);
    ParallelEach(signs_.rows(), [&](Index c) {
      const LinearSvm fit = svm.Fit(rows, signs_.row(c), progress_);
      std::ranges::copy(fit.weights, scorer.weights.row(c).begin());
      scorer.offsets[c] = fit.intercept;
      for (Index i = 0; i < scores.rows(); ++i)
        scores(i, c) = encoded.Dot(others[i], fit.weights) + fit.intercept;
    });
    return scorer;
  }

 private:
  const AnyMatrix& data_;
  const Examples& examples_;
  const SelectOptions& options_;
  const Progress& progress_;
  Encoding encoding_;
  AnyMatrix encoded_;
  RelativeSvm svm_;
  Matrix signs_;  // With two classes, the second scores 0.
};

// Fills in the curve, and returns how the margins of unseen rows foretell whether they are right.
Logistic CrossValidate(const Problem& problem, const Examples& examples, Index features, std::uint64_t seed,
                       Selection& selection, Progress& progress) {
  if (std::ranges::min(examples.CountByClass()) < 2) return {.slope = 1};
  std::vector<Index> order = Random(seed).Sample(examples.size(), examples.size());
  std::vector<Index> taken(examples.class_count);
  std::erase_if(order, [&](Index i) {
    return ++taken[examples.classes[i]] > std::max<Index>(20, kMaxCheckedRows / examples.class_count);
  });
  std::ranges::stable_sort(order, {}, [&](Index i) { return examples.classes[i]; });
  for (Index kept = 1; kept < features; kept *= features > 256 ? 4 : 2) selection.curve.push_back({kept});
  selection.curve.push_back({features});

  std::vector<float> margins;
  std::vector<float> right;
  const Index points = std::ssize(selection.curve);
  progress.Begin("Checking on unseen rows", kFolds);
  for (Index fold = 0; fold < kFolds; ++fold, progress.Advance()) {
    std::vector<Index> parts[2];
    for (Index i = 0; i < std::ssize(order); ++i) parts[i % kFolds == fold ? 1 : 0].push_back(order[i]);
    const Ranking ranking = problem.Rank(parts[0], /*repeats=*/3);
    ParallelEach(points + 1, [&](Index point) {
      Matrix scores;
      problem.Fit(ranking.Best(point < points ? selection.curve[point].kept : problem.Count(ranking)),
                  parts[0], parts[1], scores);
      for (Index i = 0; i < scores.rows(); ++i) {
        const TopTwo top = FindTopTwo(scores.row(i));
        const bool hit = top.best == examples.classes[parts[1][i]];
        (point < points ? selection.curve[point].right : selection.right).Add(hit);
        if (point < points) continue;
        margins.push_back(top.margin);
        right.push_back(hit ? 1 : 0);
      }
    });
  }
  return FitLogistic(margins, right);
}

}  // namespace

Selection SelectFeatures(const AnyMatrix& data, const Examples& examples, const SelectOptions& options,
                         Progress& progress) {
  progress.Begin("Selecting", 0);
  const Problem problem(data, examples, options, progress);
  const std::vector<Index> all = CountUpTo(examples.size());
  const Ranking ranking = problem.Rank(all, SelectionOptions().repeats);
  Selection selection{.features = Largest(ranking.importance, problem.Count(ranking))};
  const float top = ranking.importance[selection.features[0]];
  for (const Index feature : selection.features)
    selection.weights.push_back(top > 0 ? std::max(0.0F, ranking.importance[feature]) / top : 0);
  Matrix no_scores;
  selection.model.scorer = problem.Fit(ranking.Best(problem.Count(ranking)), all, {}, no_scores);
  selection.model.confidence.assign(
      examples.class_count, CrossValidate(problem, examples, data.cols(), options.seed, selection, progress));
  return selection;
}

}  // namespace fewsight
