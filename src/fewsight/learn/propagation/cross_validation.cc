#include "fewsight/learn/propagation/cross_validation.h"

#include <cmath>

#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr Index kFolds = 4;
constexpr Index kTrialNodes = 3000;
constexpr Index kTrialLabels = 600;
// Nodes times classes. Larger folds take turns, because each needs as much memory as the job itself.
constexpr Index kLargestParallelFold = 250'000;

// Some labels of every class, sorted by class so that each fold gets its share.
Examples ChooseLabels(const Examples& examples, std::uint64_t seed) {
  std::vector<Index> chosen;
  std::vector<Index> taken(examples.class_count);
  for (const Index i : Random(seed).Sample(examples.size(), examples.size())) {
    if (taken[examples.classes[i]]++ < kFolds || std::ssize(chosen) < kTrialLabels) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, {}, [&](Index i) { return examples.classes[i]; });
  Examples some{.class_count = examples.class_count};
  for (const Index i : chosen) some.Add(examples.rows[i], examples.classes[i]);
  return some;
}

// What the ensemble's members said about one hidden label.
struct Test {
  Matrix scores;  // opinions x classes.
  int truth = 0;
};

// A class's only label is never hidden.
std::vector<Test> RunFold(const Pool& trial, MatrixView smoothed, const Examples& examples, Index fold) {
  const std::vector<float> counts = examples.CountByClass();
  Examples shown{.class_count = examples.class_count};
  Examples hidden;
  for (Index i = 0; i < examples.size(); ++i) {
    Examples& side = i % kFolds == fold && counts[examples.classes[i]] > 1 ? hidden : shown;
    side.Add(examples.rows[i], examples.classes[i]);
  }
  if (hidden.rows.empty()) return {};
  // Made first: later, they would cut up the room that the large matrices leave for the next fold.
  std::vector<Test> tests;
  for (const int truth : hidden.classes) tests.emplace_back(Matrix(kEnsembleSize, shown.class_count), truth);
  EnsembleScores ensemble = ScoreByKernels(trial.points, smoothed, shown);
  Progress unseen;
  ScoreByGraphAndGaussians(trial.points, trial.graph, shown, ensemble, unseen);
  for (Index i = 0; i < hidden.size(); ++i) {
    for (int o = 0; o < kEnsembleSize; ++o)
      std::ranges::copy(ensemble.scores[o].row(hidden.rows[i]), tests[i].scores.row(o).begin());
  }
  return tests;
}

// Each opinion alone: how much of its vote went to the truth, in units of the noise in such a sum.
Matrix Merits(std::span<const Test> tests) {
  Matrix merits(1, kEnsembleSize);
  for (const Test& test : tests) {
    Matrix votes = test.scores;
    NormaliseRows(votes);
    Softmax(votes, 4);
    for (int o = 0; o < kEnsembleSize; ++o)
      merits(0, o) += votes(o, test.truth) / std::sqrt(static_cast<float>(tests.size()));
  }
  return merits;
}

// Stacking: raises the expected number of right answers of the weighted sum, less a charge for leaving the
// prior.
Matrix StackScores(std::span<const Test> tests, const Matrix& log_prior) {
  constexpr float kSharpness = 9;
  const float charge = 2 + static_cast<float>(tests.size()) / 100;
  Matrix shift(1, kEnsembleSize);
  for (int step = 0;; ++step) {
    Matrix weights = log_prior;
    AddScaled(weights, 1, shift);
    Softmax(weights, 1);
    if (step == 25) return weights;
    Scale(shift, 0.8F);
    for (const Test& test : tests) {
      Matrix odds(1, test.scores.cols());
      for (int o = 0; o < kEnsembleSize; ++o) Axpy(weights(0, o), test.scores.row(o), odds.row(0));
      Softmax(odds, kSharpness);
      const float rate = 0.2F * kSharpness * odds(0, test.truth) / charge;
      for (int o = 0; o < kEnsembleSize; ++o)
        shift(0, o) += rate * (test.scores(o, test.truth) - Dot(odds.row(0), test.scores.row(o)));
    }
  }
}

}  // namespace

EnsembleWeights CrossValidate(const Pool& pool, const Examples& examples, Progress& progress) {
  std::vector<Test> tests;
  if (examples.size() > examples.class_count) {
    const Examples some = ChooseLabels(examples, pool.seed);
    const Pool trial =
        SamplePool(pool, std::max(kTrialNodes, 20 * Index{examples.class_count}), some.rows, progress);
    progress.Begin("Testing on the labels", kFolds);
    const Matrix smoothed = SmoothPoints(trial.points, trial.graph);
    std::vector<std::vector<Test>> folds(kFolds);
    const Index in_turn = trial.size() * examples.class_count > kLargestParallelFold ? kFolds : 1;
    ParallelFor(kFolds, in_turn, [&](Index begin, Index end) {
      for (Index fold = begin; fold < end; ++fold) {
        progress.Advance();
        folds[fold] = RunFold(trial, smoothed, trial.ToNodes(some), fold);
      }
    });
    for (std::vector<Test>& fold : folds) std::ranges::move(fold, std::back_inserter(tests));
  }

  Matrix log_prior = Merits(tests);
  // The kernels learn from the labels alone, so they count for more as labels grow. Blobs have to earn their
  // say.
  const float plenty =
      0.6F * std::log2(static_cast<float>(examples.size()) / static_cast<float>(examples.class_count) / 4);
  log_prior(0, kKernel) += plenty;
  log_prior(0, kSmoothedKernel) += plenty;
  log_prior(0, kGaussians) -= 1;
  log_prior(0, kSmoothedGaussians) -= 1.3F;
  const Matrix weights = StackScores(tests, log_prior);

  EnsembleWeights mix;
  std::ranges::copy(weights.values(), mix.weights.begin());
  for (const Test& test : tests)
    mix.held_out.Add(FindTopTwo(Product(weights, test.scores).row(0)).best == test.truth);
  return mix;
}

}  // namespace fewsight
