#include "fewsight/learn/classify.h"

#include "fewsight/learn/propagation/distil.h"
#include "fewsight/learn/propagation/propagate.h"
#include "fewsight/learn/signed/sparsify.h"

namespace fewsight {
namespace {

constexpr Index kTeachingRows = 10000;  // Rows that teach and calibrate a linear model.

SignedModel SparsifyPool(MatrixView features, const Pool& pool, const Predictions& predictions, int classes,
                         Index k, Index teaching_rows, const Progress& progress) {
  const std::vector<Index> rows = SampleRows(pool, predictions, classes, teaching_rows);
  std::vector<int> answers;
  for (const Index row : rows) answers.push_back(predictions.classes[row]);
  return Sparsify(Gather(features, rows), answers, classes, k, progress);
}

Learnt AnswerWith(SignedModel model, MatrixView features, const Pool& pool, const Examples& examples,
                  Propagation propagation, Progress& progress) {
  const std::vector<Index> rows =
      SampleRows(pool, propagation.predictions, examples.class_count, kTeachingRows);
  std::vector<Logistic> confidence =
      Calibrate(model.scorer.Scores(Gather(features, rows)), rows, propagation.predictions);
  Learnt learnt{.novelty = std::move(propagation.novelty),
                .signs = std::move(model.signs),
                .chosen = model.scorer.weights};
  learnt.model = {std::move(model.scorer), std::move(confidence)};
  learnt.predictions = learnt.model.Predict(features, progress);
  learnt.predictions.Overrule(examples);
  return learnt;
}

// A class known only by its signs gets the row that it most clearly wins as its example.
Examples WithStandIns(Examples examples, const LinearScorer& scorer, MatrixView features) {
  const std::vector<float> counts = examples.CountByClass();
  if (std::ranges::count(counts, 0) == 0) return examples;
  Matrix leads = scorer.Scores(features);
  ForEachRow(leads, [&](Index i) {
    const TopTwo top = FindTopTwo(leads.row(i));
    const float second = leads(i, top.second);
    for (float& score : leads.row(i)) score -= second;
  });
  const std::vector<int> clearest = BestColumns(Transposed(leads));
  for (int c = 0; c < examples.class_count; ++c) {
    if (counts[c] == 0) examples.Add(clearest[c], c);
  }
  return examples;
}

}  // namespace

Learnt LearnByDefault(MatrixView features, const Pool& pool, const Examples& examples,
                      std::optional<Index> sparse, Progress& progress) {
  Propagation propagation = Propagate(pool, examples, progress);
  const Predictions& predictions = propagation.predictions;
  if (sparse) {
    progress.Begin("Choosing signed features", 0);
    SignedModel model =
        SparsifyPool(features, pool, predictions, examples.class_count, *sparse, kTeachingRows, progress);
    return AnswerWith(std::move(model), features, pool, examples, std::move(propagation), progress);
  }
  // Only to show why, so a small sample is enough.
  const Index shown = std::min<Index>(64, CeilDiv(features.cols(), 4));
  SignedModel why = SparsifyPool(features, pool, predictions, examples.class_count, shown, 1000, progress);
  return {Distil(pool, predictions, examples, progress), std::move(propagation.predictions),
          std::move(propagation.novelty), std::move(why.signs), std::move(why.scorer.weights)};
}

Learnt LearnByPaper(MatrixView features, const Pool& pool, const Examples& examples, MatrixView given_signs,
                    const PaperOptions& options, Progress& progress) {
  SignedModel model = FitPaper(features, examples, given_signs, options, progress);
  Propagation judge = Propagate(pool, WithStandIns(examples, model.scorer, features), progress);
  return AnswerWith(std::move(model), features, pool, examples, std::move(judge), progress);
}

}  // namespace fewsight
