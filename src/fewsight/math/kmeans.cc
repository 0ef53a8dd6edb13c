#include "fewsight/math/kmeans.h"

#include <numeric>

#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// `nearest` is each point's cosine to the centres so far.
Matrix Seed(MatrixView points, std::span<const float> weights, std::vector<float> nearest,
            const KMeansOptions& options, Random& random) {
  const Index n = points.rows();
  std::vector<Index> chosen;
  std::vector<double> odds(n);
  while (std::ssize(chosen) < std::min(options.clusters, n)) {
    double total = 0;
    for (Index i = 0; i < n; ++i) odds[i] = total += weights[i] * std::max(1 - nearest[i], 1e-9F);
    std::vector<Index> candidates(options.trials);
    for (Index& candidate : candidates) {
      candidate = std::min(n - 1, std::ranges::upper_bound(odds, random.Uniform() * total) - odds.begin());
    }
    Matrix cosines = Matrix::Uninitialised(options.trials, n);
    ForEachRow(points, [&](Index i) {
      for (Index t = 0; t < options.trials; ++t)
        cosines(t, i) = std::max(nearest[i], Dot(points.row(i), points.row(candidates[t])));
    });
    std::vector<float> fits(options.trials);
    for (Index t = 0; t < options.trials; ++t) fits[t] = Dot(cosines.row(t), weights);
    const Index best = Largest(fits, 1)[0];
    chosen.push_back(candidates[best]);
    std::ranges::copy(cosines.row(best), nearest.begin());
  }
  return Gather(points, chosen);
}

}  // namespace

KMeans FitKMeans(MatrixView points, const KMeansOptions& options, Random& random) {
  const Index n = points.rows();
  std::vector<float> weights(options.weights.begin(), options.weights.end());
  weights.resize(n, 1);
  const std::vector<float> held =
      options.fixed.empty() ? std::vector<float>(n, -1) : AssignToNearest(points, options.fixed).cosine;

  KMeans result{.centres = Seed(points, weights, held, options, random)};
  for (int step = 0; step < options.steps; ++step) {
    const Assignment nearest = AssignToNearest(points, result.centres);
    Scale(result.centres, 1e-6F);  // A centre without points stays where it is.
    const double previous = std::exchange(result.fit, 0);
    for (Index i = 0; i < n; ++i) {
      if (nearest.cosine[i] >= held[i])
        Axpy(weights[i], points.row(i), result.centres.row(nearest.centre[i]));
      result.fit += weights[i] * std::max(nearest.cosine[i], held[i]);
    }
    NormaliseRows(result.centres);
    if (result.fit == previous) break;
  }
  return result;
}

Assignment AssignToNearest(MatrixView points, MatrixView centres) {
  Assignment nearest{std::vector<int>(points.rows()), std::vector<float>(points.rows(), -2)};
  ParallelFor(points.rows(), 256, [&](Index begin, Index end) {
    // A row for each centre, so that the comparisons run over many points at once.
    Matrix cosines = Matrix::Uninitialised(centres.rows(), end - begin);
    MultiplyBlock(centres, Layout::kAsIs, points.Rows(begin, end), Layout::kTransposed, cosines);
    for (int c = 0; c < centres.rows(); ++c) {
      KeepLarger(cosines.row(c), c, &nearest.cosine[begin], &nearest.centre[begin]);
    }
  });
  return nearest;
}

}  // namespace fewsight
