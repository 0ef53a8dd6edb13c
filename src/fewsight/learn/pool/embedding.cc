#include "fewsight/learn/pool/embedding.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/neighbours.h"
#include "fewsight/math/pca.h"
#include "fewsight/math/product.h"
#include "fewsight/learn/tune.h"

namespace fewsight {
namespace {

constexpr Index kAxes = 127;        // With the lift, rows are whole vectors.
constexpr Index kPcaRows = 4000;
constexpr Index kSampleRows = 8000;
constexpr Index kProbes = 2000;     // Rows whose neighbours are compared.
constexpr Index kProbeNeighbours = 4;

// (sum v)^2 / sum v^2: how many of the values matter.
double EffectiveCount(std::span<const double> values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return sum * sum / std::max(1e-300, std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

// Columns keep their relative scales, unless a few drown all the rest, as measurements in different units do.
ColumnScaling ChooseScaling(MatrixView sample) {
  ColumnMoments moments = MeasureColumns(sample);
  std::vector<double> variances;
  for (const double deviation : moments.deviation) {
    if (deviation > 0) variances.push_back(deviation * deviation);
  }
  const auto varying = static_cast<double>(variances.size());
  const bool mixed_units = EffectiveCount(variances) < std::min(8.0, 0.5 + varying / 3);
  const double total = std::accumulate(variances.begin(), variances.end(), 0.0);
  ColumnScaling scaling{.centre = std::move(moments.mean)};
  for (const double deviation : moments.deviation) {
    const double unit = mixed_units ? deviation * std::sqrt(varying) : std::sqrt(total);
    scaling.factor.push_back(unit > 1e-36 ? static_cast<float>(1 / unit) : 0);
  }
  return scaling;
}

double MeanSquare(MatrixView rows) {
  return SumOverRows(rows, [&](Index i) { return Dot(rows.row(i), rows.row(i)); }) / static_cast<double>(rows.rows());
}

// Large if the rows spread in few directions, and next to nothing if they spread in many.
float ChooseLift(MatrixView rows) {
  const Matrix covariance = CrossProduct(rows, rows);
  const double trace = Trace(covariance);
  if (trace <= 0) return 1;
  const double dimensions = trace * trace / (MeanSquare(covariance) * static_cast<double>(covariance.rows()));
  return static_cast<float>(std::sqrt(MeanSquare(rows)) * Tune("lift", 8) / (dimensions * dimensions));
}

Matrix LiftToSphere(MatrixView rows) {
  Matrix points(rows.rows(), rows.cols() + 1, ChooseLift(rows));
  ForEachRow(points, [&](Index i) {
    std::ranges::copy(rows.row(i), points.row(i).begin());
    Normalise(points.row(i));
  });
  return points;
}

// A square matrix that makes the differences between neighbours nearly as large in every direction.
Matrix WhitenByNeighbours(MatrixView reduced) {
  const Index probes = std::min(kProbes, reduced.rows());
  const Matrix start = LiftToSphere(reduced);
  const MatrixView base = start.Cols(0, reduced.cols());
  Matrix whitening;
  for (int round = 0; round < 2; ++round) {
    const Neighbours near = ExactNeighbours(round == 0 ? start : LiftToSphere(Product(reduced, whitening)), probes, kProbeNeighbours);
    const Index k = near.index.cols();
    Matrix differences = Matrix::Uninitialised(probes * k, base.cols());
    ForEachRow(differences, [&](Index i) {
      std::ranges::transform(base.row(i / k), base.row(near.index(i / k, i % k)), differences.row(i).begin(), std::minus());
    });
    const Matrix spread = CrossProduct(differences, differences);
    whitening = WhiteningFactor(spread, Tune("reg", 0.35) * Trace(spread) / static_cast<double>(spread.rows()) + 1e-12);
  }
  return whitening;
}

// A square matrix whose metric is that of the whitened main axes, plus a smaller share of all axes, half whitened.
Matrix BlendMetrics(MatrixView reduced, std::span<const float> variances) {
  const Index main = std::min<Index>(Tune("gd", 63), reduced.cols());
  const Matrix whitening = WhitenByNeighbours(reduced.Cols(0, main));
  Matrix metric(reduced.cols(), reduced.cols());
  AddScaled(metric.Rows(0, main).Cols(0, main), static_cast<float>(1 / MeanSquare(Product(reduced.Cols(0, main), whitening))),
            RowProducts(whitening, whitening));
  double wide_size = 0;
  for (const float variance : variances) wide_size += std::sqrt(variance);
  for (Index j = 0; j < metric.rows(); ++j) metric(j, j) += static_cast<float>(Tune("wm", 0.36) / (std::sqrt(variances[j]) * wide_size));

  Eigensystem system = SymmetricEigensystem(metric);
  for (float& value : system.values) value = std::sqrt(std::max(value, 0.0F));
  ScaleColumns(system.vectors, system.values);
  return std::move(system.vectors);
}

}  // namespace

Matrix Embedding::Embed(MatrixView features) const {
  std::vector<Index> all(features.rows());
  std::iota(all.begin(), all.end(), 0);
  return Embed(features, all);
}

Matrix Embedding::Embed(MatrixView features, std::span<const Index> rows) const {
  Require(features.cols() == projection.rows(), "a model needs the features that it was learnt on");
  Matrix points = Matrix::Uninitialised(std::ssize(rows), dimensions());
  ParallelFor(points.rows(), 256, [&](Index begin, Index end) {
    Matrix scaled = Matrix::Uninitialised(end - begin, features.cols());
    for (Index i = begin; i < end; ++i) scaling.Apply(features.row(rows[i]), scaled.row(i - begin));
    MultiplyBlock(scaled, Layout::kAsIs, projection, Layout::kAsIs, points.Rows(begin, end));
    for (Index i = begin; i < end; ++i) {
      points.row(i).back() = lift;
      Normalise(points.row(i));
    }
  });
  return points;
}

Embedding LearnEmbedding(MatrixView features, std::span<const Index> rows, Random& random) {
  std::vector<Index> chosen = random.Sample(std::ssize(rows), kSampleRows);
  for (Index& i : chosen) i = rows[i];
  Matrix sample = Gather(features, chosen);
  Embedding embedding{.scaling = ChooseScaling(sample)};
  ForEachRow(sample, [&](Index i) { embedding.scaling.Apply(sample.row(i), sample.row(i)); });

  const Eigensystem axes = PrincipalAxes(sample.Rows(0, std::min(kPcaRows, sample.rows())), kAxes, random);
  const Index count = axes.vectors.cols();
  embedding.projection = Matrix(features.cols(), count + 1);
  if (count == 0) return embedding;
  const Matrix reduced = Product(sample, axes.vectors);
  const Matrix blend = BlendMetrics(reduced, axes.values);
  MultiplyBlock(axes.vectors, Layout::kAsIs, blend, Layout::kAsIs, embedding.projection.Cols(0, count));
  embedding.lift = ChooseLift(Product(reduced, blend));
  return embedding;
}

}  // namespace fewsight
