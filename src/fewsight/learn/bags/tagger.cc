#include "fewsight/learn/bags/tagger.h"

#include "fewsight/math/assignment.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

// Calls visit(bag, probabilities of its rows), on all threads.
template <class Visit>
void ForEachBag(const Tagger& model, MatrixView features, std::span<const Bag> bags, Progress& progress,
                const Visit& visit) {
  progress.Begin("Naming", std::ssize(bags));
  ParallelFor(std::ssize(bags), 128, [&](Index begin, Index end) {
    std::vector<Index> rows;
    for (Index b = begin; b < end; ++b) rows.insert(rows.end(), bags[b].rows.begin(), bags[b].rows.end());
    const Matrix probabilities = model.Probabilities(features, rows, progress);
    for (Index b = begin, first = 0; b < end; first += std::ssize(bags[b++].rows))
      visit(b, probabilities.Rows(first, first + std::ssize(bags[b].rows)));
    progress.Advance(end - begin);
  });
}

}  // namespace

void ToProbabilities(const Tagger& model, std::span<float> scores) {
  if (model.paper) {
    const TopTwo top = FindTopTwo(scores);
    const float best = scores[top.best];
    // The others keep their order, however far behind.
    for (float& score : scores)
      score = model.curve(top.margin) / (1 + (best - score) * (1 + model.curve.slope) * 4);
    return;
  }
  const float known = model.curve(Maximum(scores));
  Axpy(1, model.priors, scores);
  Exp(1, -Maximum(scores), scores);
  const float gain = known / Sum(scores);
  for (float& score : scores) score *= gain;
}

Matrix Tagger::Transform(MatrixView values, const Progress& progress) const {
  return RowProducts(map.Apply(values, CountUpTo(values.rows()), 0, progress), paper ? metric : weights);
}

Matrix Tagger::Probabilities(MatrixView values, std::span<const Index> rows, const Progress& progress) const {
  Matrix scores = RowProducts(map.Apply(values, rows, 0, progress), weights);
  ForEachRow(scores, [&](Index i) {
    Axpy(1, offsets, scores.row(i));
    ToProbabilities(*this, scores.row(i));
    // Features far outside what was learnt from can overflow.
    std::ranges::replace_if(scores.row(i), [](float value) { return !std::isfinite(value); }, 0.0F);
  });
  return scores;
}

void Tagger::Predict(MatrixView values, std::span<const Bag> bags, Predictions& out,
                     Progress& progress) const {
  out.classes.resize(values.rows(), kNoTag);
  out.confidence.resize(values.rows(), 1);
  ForEachBag(*this, values, bags, progress, [&](Index b, MatrixView probabilities) {
    std::vector<int> tags = BestColumns(probabilities);
    if (exclusive) {
      Matrix costs(probabilities);
      Scale(costs, -1);
      for (const int taken : bags[b].tags) Scale(costs.Cols(taken, taken + 1), -1);
      tags = CheapestMatching(costs);
      for (const int taken : bags[b].tags) std::ranges::replace(tags, taken, kNoTag);
    }
    for (Index i = 0; i < probabilities.rows(); ++i) {
      out.classes[bags[b].rows[i]] = tags[i];
      out.confidence[bags[b].rows[i]] =
          tags[i] == kNoTag ? 1 - std::ranges::max(probabilities.row(i)) : probabilities(i, tags[i]);
    }
  });
}

Matrix Tagger::ScoreBags(MatrixView values, std::span<const Bag> bags, Progress& progress) const {
  if (citations) return citations->Vote(Transform(values, progress), bags, progress);
  Matrix scores(std::ssize(bags), weights.rows());
  ForEachBag(*this, values, bags, progress, [&](Index b, MatrixView probabilities) {
    for (Index i = 0; i < probabilities.rows(); ++i) {
      for (Index tag = 0; tag < scores.cols(); ++tag)
        scores(b, tag) += (1 - scores(b, tag)) * probabilities(i, tag);
    }
  });
  return scores;
}

}  // namespace fewsight
