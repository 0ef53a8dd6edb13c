#include "fewsight/learn/propagation/distil.h"

#include "fewsight/math/kmeans.h"

namespace fewsight {

std::vector<Index> SampleRows(const Pool& pool, const Predictions& predictions, int classes, Index count) {
  const Index min_count = std::max<Index>(4, count / (5 * Index{classes}));
  std::vector<Index> taken(classes);
  std::vector<Index> rows;
  for (const Index node : Random(pool.seed).Sample(pool.size(), pool.size())) {
    const Index row = pool.row_of_node[node];
    if (taken[predictions.classes[row]]++ < min_count || std::ssize(rows) < count) rows.push_back(row);
  }
  return rows;
}

Classifier Distil(const Pool& pool, const Predictions& predictions, const Examples& examples,
                  Progress& progress) {
  constexpr Index kPrototypes = 384;
  constexpr Index kTeachingRows = 8000;
  constexpr float kSharpness = 2;
  constexpr float kRidge = 0.1F;
  progress.Begin("Making the model", 0);
  const Index prototypes = std::max(kPrototypes, 3 * Index{examples.class_count});
  Examples teaching_rows{
      .rows = SampleRows(pool, predictions, examples.class_count, std::max(kTeachingRows, 5 * prototypes)),
      .class_count = examples.class_count};
  for (const Index row : teaching_rows.rows) teaching_rows.classes.push_back(predictions.classes[row]);
  const Matrix points = Gather(pool.points, pool.ToNodes(teaching_rows).rows);

  // Prototypes are found class by class, so that the smallest has some.
  std::vector<std::vector<Index>> members(examples.class_count);
  for (Index i = 0; i < teaching_rows.size(); ++i) members[teaching_rows.classes[i]].push_back(i);
  const std::vector<Matrix> of_class = ParallelMap(examples.class_count, 1, [&](Index c, Index) {
    Random random(pool.seed + c);
    const Index share =
        (prototypes * std::ssize(members[c]) / teaching_rows.size() + prototypes / examples.class_count) / 2;
    return members[c].empty()
               ? Matrix()
               : FitKMeans(Gather(points, members[c]), {.clusters = share, .steps = 3}, random).centres;
  });
  progress.ThrowIfCancelled();

  Matrix targets(teaching_rows.size(), teaching_rows.class_count);  // Doubtful answers teach less.
  for (Index i = 0; i < teaching_rows.size(); ++i)
    targets(i, teaching_rows.classes[i]) = predictions.confidence[teaching_rows.rows[i]];
  KernelRidgeFit fit = FitKernelRidge(points, targets, Stack(of_class), kSharpness, kRidge);
  return {PrototypeScorer{pool.embedding, std::move(fit.model)},
          Calibrate(fit.left_out, teaching_rows.rows, predictions)};
}

}  // namespace fewsight
