#include "fewsight/learn/bags/tags.h"

#include <cmath>
#include <numeric>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/learn/bags/faceless.h"
#include "fewsight/learn/bags/matching.h"
#include "fewsight/learn/bags/strangers.h"
#include "fewsight/math/quantile.h"
#include "fewsight/math/softmax_fit.h"

namespace fewsight {
namespace {

constexpr int kPlainRounds = 8;
constexpr int kRounds = 12;  // In the later ones, once tags have settled, rare tags may get louder.
constexpr float kLargestLogit = 60;

// What has no tag, such as the sky or strangers, can be a class of its own. That class would swallow tags
// that have few rows, and among many tags it is not needed: a row that is none of them is unlike each.
bool NeedsBackground(const Bags& bags) {
  std::vector<float> counts(bags.tag_count);
  for (const Bag& bag : bags.bags) {
    for (const int tag : bag.tags) ++counts[tag];
  }
  return bags.tag_count <= 16 || Median(counts) >= 12;
}

class Learner {
 public:
  Learner(LeftOutRidge& ridge, const Bags& bags, Random& random)
      : ridge_(ridge),
        bags_(bags),
        matching_(bags),
        background_(NeedsBackground(bags)),
        classes_(bags.tag_count + (background_ ? 1 : 0)),
        probes_(random.Sample(matching_.shares().rows(), std::max<Index>(512, 3'000'000 / classes_))) {}

  void Round(bool boost) {
    const SparseMatrix targets = Targets();
    ridge_.Fit(targets);
    const Matrix scores = ridge_.Scores(probes_);
    Calibrate(targets, scores, boost);

    // The odds of the tags that a row's bag lacks are worked out for the probes only.
    std::vector<float> rivals(probes_.size());
    ParallelFor(scores.rows(), RowsPerBlock(classes_), [&](Index begin, Index end) {
      std::vector<float> odds(classes_);
      for (Index p = begin; p < end; ++p) {
        for (Index c = 0; c < classes_; ++c)
          odds[c] = std::min(gains_[c] * scores(p, c) + biases_[c], kLargestLogit);
        likeliest_[probes_[p]] = static_cast<int>(std::ranges::find(odds, Maximum(odds)) - odds.begin());
        Exp(1, 0, odds);
        for (const Index c : targets.ColumnsOf(probes_[p])) odds[c] = 0;
        rivals[p] = Sum(odds);
      }
    });
    std::vector<float> rest(targets.rows(), Median(rivals));
    for (std::size_t p = 0; std::ssize(probes_) == targets.rows() && p < probes_.size(); ++p)
      rest[probes_[p]] = rivals[p];

    std::vector<float> odds = ridge_.ScoresOfTargets();
    for (Index e = 0; e < targets.entries(); ++e)
      odds[e] = std::min(gains_[targets.columns[e]] * odds[e] + biases_[targets.columns[e]], kLargestLogit);
    Exp(1, 0, odds);
    std::vector<float> strays(targets.rows(), 1);
    ratios_.clear();
    for (Index i = 0; i < targets.rows(); ++i) {
      const float total =
          rest[i] + Sum(std::span(odds).subspan(targets.starts[i], targets.ColumnsOf(i).size()));
      for (Index e = targets.starts[i]; e < targets.starts[i + 1]; ++e) {
        const float ratio = odds[e] / total / frequencies_[targets.columns[e]];
        if (targets.columns[e] < bags_.tag_count) {
          ratios_.push_back(ratio);
          continue;
        }
        // Many a face without a name is somebody known whose name is missing, and must not teach what
        // strangers are like.
        strays[i] = bags_.exclusive ? std::midpoint(ratio, 1.0F) : ratio + 1e-9F;
        if (bags_.exclusive) unknown_[i] = odds[e] / (odds[e] + 0.2F * rest[i]);
      }
    }
    matching_.Update(ratios_, strays);
  }

  Tagged Finish(FeatureMap map, Random& random, Progress& progress) {
    ridge_.Fit(Targets());
    Tagged tagged{.model = {.map = std::move(map), .exclusive = bags_.exclusive},
                  .answers = matching_.Decide()};
    if (bags_.exclusive) {
      const bool all_probed = probes_.size() == tagged.answers.classes.size();
      tagged.faceless = FindFaceless(
          bags_, ridge_,
          {matching_.shares(), ratios_, frequencies_, all_probed ? likeliest_ : std::span<const int>()},
          tagged.answers);
    }
    for (const int tag : tagged.faceless) gains_[tag] = 0;
    for (std::size_t row = 0; row < tagged.answers.classes.size(); ++row) {
      if (std::ranges::binary_search(tagged.faceless, tagged.answers.classes[row]))
        std::tie(tagged.answers.classes[row], tagged.answers.confidence[row]) = std::pair(kNoTag, 0.5F);
    }

    Tagger& model = tagged.model;
    Matrix weights = ridge_.Weights();
    ScaleRows(weights, gains_);
    for (Index tag = 0; background_ && tag < bags_.tag_count; ++tag)
      Axpy(-1, weights.row(bags_.tag_count), weights.row(tag));
    model.weights = Matrix(weights.Rows(0, bags_.tag_count).Cols(0, weights.cols() - 1));
    model.map.FoldInto(model.weights);
    for (Index tag = 0; tag < bags_.tag_count; ++tag) {
      model.offsets.push_back(weights.row(tag).back());
      model.priors.push_back(gains_[tag] == 0 ? -kLargestLogit : biases_[tag]);
    }
    CalibrateStrangers(ridge_, gains_, tagged.answers, random, model);
    if (bags_.exclusive) tagged.strangers = FindRecurringStrangers(ridge_, tagged.answers, random, progress);
    return tagged;
  }

 private:
  SparseMatrix Targets() const {
    const SparseMatrix& shares = matching_.shares();
    if (!background_) return shares;
    SparseMatrix targets;
    for (Index i = 0; i < shares.rows(); ++i) {
      shares.ForEachIn(i, [&](Index tag, float share) { targets.Add(tag, share); });
      targets.Add(bags_.tag_count, unknown_[i] * std::max(0.0F, 1 - Sum(shares.ValuesOf(i))));
      targets.EndRow();
    }
    return targets;
  }

  // Fits the gain and the bias that turn a class's scores into logits.
  void Calibrate(const SparseMatrix& targets, MatrixView scores, bool boost) {
    frequencies_.assign(classes_, 0.5F);
    for (Index i = 0; i < targets.rows(); ++i) targets.AddRowTo(i, 1, frequencies_);
    const float total = Sum(frequencies_);
    std::vector<float> logs;
    for (float& frequency : frequencies_) logs.push_back(std::log(frequency /= total));

    const MatrixView few = scores.Rows(0, std::min(scores.rows(), std::max<Index>(512, 300'000 / classes_)));
    const ColumnMoments moments = MeasureColumns(few);
    const std::vector<float> sizes = ridge_.Sizes();
    weights_.resize(boost ? 3 : 2);
    Matrix scales(std::ssize(weights_) - 1, classes_, 1);
    for (Index t = 0; t < scales.rows(); ++t) {
      double squares = 1e-24;  // Terms of unit size keep the penalty on the weights weak.
      for (Index c = 0; c < classes_; ++c) {
        if (t == 1) scales(t, c) = 1 / sizes[c];
        squares += std::pow(scales(t, c) * std::hypot(moments.mean[c], moments.deviation[c]), 2) /
                   static_cast<double>(classes_);
      }
      Scale(scales.Rows(t, t + 1), static_cast<float>(1 / std::sqrt(squares)));
    }
    FitSoftmax(logs, few, scales, Gather(targets, std::span(probes_).first(few.rows())), weights_);
    // While most tags are on the wrong rows, scores can seem to speak against them, and that would feed on
    // itself.
    weights_[1] = std::max(weights_[1], 1 / static_cast<double>(classes_) - (boost ? weights_[2] : 0));
    gains_.assign(classes_, 0);
    biases_.assign(classes_, 0);
    Axpy(static_cast<float>(weights_[0]), logs, biases_);
    for (Index t = 0; t < scales.rows(); ++t)
      Axpy(static_cast<float>(weights_[t + 1]), scales.row(t), gains_);
  }

  LeftOutRidge& ridge_;
  const Bags& bags_;
  Matching matching_;
  bool background_;
  Index classes_;
  std::vector<Index> probes_;  // Rows that are scored for every class.
  std::vector<double> weights_ = {1, 0};
  std::vector<float> frequencies_;
  std::vector<float> gains_;
  std::vector<float> biases_;
  std::vector<float> ratios_;
  std::vector<int> likeliest_ =
      std::vector<int>(matching_.shares().rows());  // Of all classes, for the probes.
  std::vector<float> unknown_ =
      std::vector<float>(matching_.shares().rows(), 1);  // If a row has no tag: that it is background.
};

// For linear features, the mean eigenvalue of all of them. For a kernel, what the landmarks miss acts as
// noise.
double ChooseRidge(const FeatureMap& map, MatrixView points) {
  const auto rows = static_cast<double>(points.rows());
  if (map.kernel == Kernel::kLinear) return std::max(1.0, rows / static_cast<double>(map.features()));
  return 0.05 + std::max(0.0, 2 - SumOverRows(points, [&](Index i) {
                                    return Dot(points.row(i), points.row(i));
                                  }) / rows);
}

}  // namespace

Tagged LearnTags(MatrixView features, const Bags& bags, const TagOptions& options, Progress& progress) {
  auto [compact, rows] = Compact(bags);
  Random random(options.seed);
  progress.Begin("Whitening", 0);
  const FeatureMap map = LearnFeatureMap(
      features, rows, options.kernel.value_or(features.cols() < 512 ? Kernel::kMatern : Kernel::kLinear),
      random, progress);
  Matrix points = map.Apply(features, rows, /*ones=*/1, progress);
  const double penalty = ChooseRidge(map, points);
  LeftOutRidge ridge(std::move(points), penalty, compact, random, progress);
  const auto learn = [&, &own = compact] {
    Learner learner(ridge, own, random);
    progress.Begin("Assigning tags", kRounds);
    for (int round = 0; round < kRounds; ++round, progress.Advance())
      learner.Round(/*boost=*/round >= kPlainRounds);
    return learner.Finish(map, random, progress);
  };
  Tagged tagged = learn();
  // Faces whose name is missing from their photo would teach that they are strangers. A name that a person
  // gave spreads to them. Otherwise a photo's faces get only its own names, but the model learns from the
  // others too.
  std::set<int> given;
  for (const auto& [row, tag] : bags.given) given.insert(tag);
  for (int round = 0; bags.exclusive && !given.empty() && round < 3; ++round) {
    std::map<Index, int> spread = FindMissingNames(ridge, tagged.answers, random);
    std::erase_if(spread, [&](const auto& offer) { return !given.contains(offer.second); });
    spread.merge(SpreadGivenNames(ridge, tagged.answers, compact, random, progress));
    if (!Offer(spread, compact)) break;
    tagged = learn();
  }
  if (bags.exclusive && NeedsBackground(bags) &&
      Offer(FindMissingNames(ridge, tagged.answers, random), compact))
    tagged.model = learn().model;
  tagged.answers = Expand(tagged.answers, rows, features.rows());
  for (std::vector<Index>& set : tagged.strangers) {
    for (Index& row : set) row = rows[row];
  }
  return tagged;
}

}  // namespace fewsight
