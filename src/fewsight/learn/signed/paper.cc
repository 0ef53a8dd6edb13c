#include "fewsight/learn/signed/paper.h"

#include "fewsight/learn/signed/signs.h"
#include "fewsight/math/simplex_qp.h"
#include "fewsight/math/svm.h"

namespace fewsight {
namespace {

float Inverse(float size) { return size > 1e-36F ? 1 / size : 0; }

ColumnScaling Standardise(MatrixView features) {
  ColumnMoments moments = MeasureColumns(features);
  std::ranges::transform(moments.deviation, moments.deviation.begin(), Inverse);
  return {std::move(moments.mean), std::move(moments.deviation)};
}

ColumnScaling FitIntoUnitRange(MatrixView features) {
  std::vector<float> lowest(features.row(0).begin(), features.row(0).end());
  std::vector<float> highest = lowest;
  for (Index i = 1; i < features.rows(); ++i) {
    std::ranges::transform(lowest, features.row(i), lowest.begin(),
                           [](float a, float b) { return std::min(a, b); });
    std::ranges::transform(highest, features.row(i), highest.begin(),
                           [](float a, float b) { return std::max(a, b); });
  }
  if (std::ranges::min(lowest) >= 0 && std::ranges::max(highest) <= 1) {
    return {std::vector<float>(lowest.size(), 0), std::vector<float>(lowest.size(), 1)};
  }
  std::ranges::transform(highest, lowest, highest.begin(),
                         [](float high, float low) { return Inverse(high - low); });
  return {std::move(lowest), std::move(highest)};
}

void Refit(MatrixView labelled, const Examples& examples, LinearScorer& scorer, Progress& progress) {
  const Matrix columns = Transposed(labelled);
  progress.Begin("Fitting the SVMs", examples.class_count);
  ParallelEach(examples.class_count, [&](Index c) {
    std::vector<Index> chosen;
    for (Index j = 0; j < labelled.cols(); ++j) {
      if (scorer.weights(c, j) != 0) chosen.push_back(j);
    }
    std::vector<float> signs;
    for (const int label : examples.classes) signs.push_back(label == c ? 1 : -1);
    const LinearSvm svm =
        FitLinearSvm({Transposed(Gather(columns, chosen))}, CountUpTo(examples.size()), signs, {}, progress);
    for (Index j = 0; j < std::ssize(chosen); ++j) scorer.weights(c, chosen[j]) = svm.weights[j];
    scorer.offsets[c] = svm.intercept;
    progress.Advance();
  });
}

}  // namespace

SignedModel FitPaper(MatrixView features, const Examples& examples, MatrixView given_signs,
                     const PaperOptions& options, Progress& progress) {
  constexpr Index kUsualK = 400;
  progress.Begin("Choosing signed features", 0);
  const int classes = examples.class_count;
  LinearScorer scorer{
      .scaling = options.flip == Flip::kNegate ? Standardise(features) : FitIntoUnitRange(features),
      .offsets = std::vector<float>(classes)};
  const Matrix labelled = scorer.scaling.Apply(Gather(features, examples.rows));
  Matrix signs = SignsOf(MeanGaps(labelled, examples.classes, classes));
  for (Index c = 0; c < given_signs.rows(); ++c) {
    const std::span given = given_signs.row(c);
    if (std::ranges::count(given, 0) < std::ssize(given)) std::ranges::copy(given, signs.row(c).begin());
  }

  SignedProgram program{.rows = labelled,
                        .signs = signs,
                        .flip = options.flip,
                        .k = options.k.value_or(std::min(kUsualK, CeilDiv(features.cols(), 2)))};
  if (options.supervised) {
    scorer.weights = SupervisedWeights(program, OneHot(examples.classes, classes), progress);
  } else {
    const Matrix everything = scorer.scaling.Apply(features);
    program.rows = everything;
    scorer.weights = UnsupervisedWeights(program, progress);
  }
  scorer.weights =
      BestVertices(scorer.weights, signs, program.k);  // The supervised ones are not exactly sparse.
  for (Index c = 0; c < classes; ++c) {
    for (Index j = 0; j < features.cols(); ++j) {
      if (options.flip == Flip::kComplement && signs(c, j) < 0) scorer.offsets[c] += scorer.weights(c, j);
      scorer.weights(c, j) *= signs(c, j);
    }
  }
  if (options.refit) Refit(labelled, examples, scorer, progress);
  return {std::move(scorer), std::move(signs)};
}

}  // namespace fewsight
