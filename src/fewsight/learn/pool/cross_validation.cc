#include "fewsight/learn/pool/cross_validation.h"

#include <cmath>

#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr Index kFolds = 4;
constexpr Index kTrialNodes = 3000;
constexpr Index kTrialLabels = 600;

// A small pool that holds some labels of every class.
struct Trial {
  Matrix points;
  Graph graph;
  Examples examples;  // Sorted by class.
};

Trial MakeTrial(const Pool& pool, const Examples& examples) {
  const Index classes = examples.class_count;
  Random random(pool.seed);
  std::vector<Index> chosen;
  std::vector<Index> taken(classes);
  for (const Index i : random.Sample(examples.size(), examples.size())) {
    if (taken[examples.classes[i]]++ < kFolds || std::ssize(chosen) < kTrialLabels) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, {}, [&](Index i) { return examples.classes[i]; });

  std::vector<Index> nodes = random.Sample(pool.size(), std::max(kTrialNodes, 20 * classes));
  for (const Index i : chosen) nodes.push_back(examples.rows[i]);
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());

  Trial trial{.points = Gather(pool.points, nodes), .examples = {.class_count = examples.class_count}};
  trial.graph = Graph(ExactNeighbours(trial.points, trial.points.rows(), Graph::kNeighbours));
  for (const Index i : chosen) {
    trial.examples.rows.push_back(std::ranges::lower_bound(nodes, examples.rows[i]) - nodes.begin());
    trial.examples.classes.push_back(examples.classes[i]);
  }
  return trial;
}

// What the opinions said about one hidden label.
struct Test {
  Matrix scores;  // opinions x classes.
  int truth = 0;
};

// A class's only label is never hidden.
std::vector<Test> RunFold(const Trial& trial, MatrixView smoothed, Index fold) {
  const std::vector<float> counts = trial.examples.CountByClass();
  Examples shown{.class_count = trial.examples.class_count};
  Examples hidden;
  for (Index i = 0; i < trial.examples.size(); ++i) {
    Examples& side = i % kFolds == fold && counts[trial.examples.classes[i]] > 1 ? hidden : shown;
    side.rows.push_back(trial.examples.rows[i]);
    side.classes.push_back(trial.examples.classes[i]);
  }
  if (hidden.rows.empty()) return {};
  Opinions opinions = AskKernels(trial.points, smoothed, shown);
  Progress unseen;
  AskGraphAndBlobs(trial.points, trial.graph, shown, opinions, unseen);
  std::vector<Test> tests;
  for (Index i = 0; i < hidden.size(); ++i) {
    Test& test = tests.emplace_back(Matrix(kOpinionCount, shown.class_count), hidden.classes[i]);
    for (int o = 0; o < kOpinionCount; ++o) std::ranges::copy(opinions.scores[o].row(hidden.rows[i]), test.scores.row(o).begin());
  }
  return tests;
}

// Each opinion alone: how much of its vote went to the truth, in units of the noise in such a sum.
Matrix Merits(std::span<const Test> tests) {
  Matrix merits(1, kOpinionCount);
  for (const Test& test : tests) {
    Matrix votes = test.scores;
    NormaliseRows(votes);
    Softmax(votes, 4);
    for (int o = 0; o < kOpinionCount; ++o) merits(0, o) += votes(o, test.truth) / std::sqrt(static_cast<float>(tests.size()));
  }
  return merits;
}

// Stacking: raises the expected number of right answers of the weighted sum, less a charge for leaving the prior.
Matrix StackOpinions(std::span<const Test> tests, const Matrix& log_prior) {
  constexpr float kSharpness = 9;
  const float charge = 2 + static_cast<float>(tests.size()) / 100;
  Matrix shift(1, kOpinionCount);
  for (int step = 0;; ++step) {
    Matrix weights = log_prior;
    AddScaled(weights, 1, shift);
    Softmax(weights, 1);
    if (step == 25) return weights;
    Scale(shift, 0.8F);
    for (const Test& test : tests) {
      Matrix odds(1, test.scores.cols());
      for (int o = 0; o < kOpinionCount; ++o) Axpy(weights(0, o), test.scores.row(o), odds.row(0));
      Softmax(odds, kSharpness);
      const float rate = 0.2F * kSharpness * odds(0, test.truth) / charge;
      for (int o = 0; o < kOpinionCount; ++o) shift(0, o) += rate * (test.scores(o, test.truth) - Dot(odds.row(0), test.scores.row(o)));
    }
  }
}

}  // namespace

Trust CrossValidate(const Pool& pool, const Examples& examples, Progress& progress) {
  progress.Begin("Testing on the labels", kFolds);
  std::vector<Test> tests;
  if (examples.size() > examples.class_count) {
    const Trial trial = MakeTrial(pool, examples);
    const Matrix smoothed = SmoothPoints(trial.points, trial.graph);
    for (std::vector<Test>& some : ParallelMap(kFolds, 1, [&](Index fold, Index) {
           progress.Advance();
           return RunFold(trial, smoothed, fold);
         })) {
      std::ranges::move(some, std::back_inserter(tests));
    }
  }

  Matrix log_prior = Merits(tests);
  // The kernels learn from the labels alone, so they count for more as labels grow. Blobs have to earn their say.
  const float plenty = 0.6F * std::log2(static_cast<float>(examples.size()) / static_cast<float>(examples.class_count) / 4);
  log_prior(0, kKernel) += plenty;
  log_prior(0, kSmoothedKernel) += plenty;
  log_prior(0, kBlobs) -= 1;
  log_prior(0, kSmoothedBlobs) -= 1.3F;
  const Matrix weights = StackOpinions(tests, log_prior);

  Trust trust;
  std::ranges::copy(weights.values(), trust.weights.begin());
  for (const Test& test : tests) trust.held_out.Add(FindTopTwo(Product(weights, test.scores).row(0)).best == test.truth);
  return trust;
}

}  // namespace fewsight
