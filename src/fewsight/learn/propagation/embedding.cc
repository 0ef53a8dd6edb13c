#include "fewsight/learn/propagation/embedding.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/neighbours.h"
#include "fewsight/math/pca.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr Index kAxes = 127;  // With the lift, rows are whole vectors.
constexpr Index kPcaRows = 4000;
constexpr Index kSampleRows = 8000;
constexpr Index kProbes = 2000;  // Rows whose neighbours are compared.
constexpr Index kProbeNeighbours = 4;
constexpr Index kMainAxes = 63;
constexpr double kRegularity = 0.35;  // Added to each spread between neighbours, in mean spreads.
constexpr double kWideShare = 0.36;

// (sum v)^2 / sum v^2: how many of the values matter.
double EffectiveCount(std::span<const double> values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return sum * sum / std::max(1e-300, std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
}

// Counts, intensities and rectified responses vary more the larger they are, which square roots undo. Rows
// that were already scaled to one length have usually had such treatment, so they get it only if their tails
// are long.
bool NeedsRoots(MatrixView sample) {
  const auto negative = [](float value) { return value < 0; };
  if (SumOverRows(sample, [&](Index i) { return std::ranges::count_if(sample.row(i), negative); }) > 0)
    return false;
  const float length = Dot(sample.row(0), sample.row(0));
  const double unequal = SumOverRows(sample, [&](Index i) {
    return std::abs(Dot(sample.row(i), sample.row(i)) - length) > 0.01F * length ? 1 : 0;
  });
  if (unequal > 0.5 * static_cast<double>(sample.rows())) return true;

  sample = sample.Rows(0, std::min<Index>(sample.rows(), 1000));
  const ColumnMoments moments = MeasureColumns(sample);
  const double third_moment = SumOverRows(sample, [&](Index i) {
    return std::transform_reduce(
        moments.mean.begin(), moments.mean.end(), sample.row(i).begin(), 0.0, std::plus(),
        [](double mean, double value) { return (value - mean) * (value - mean) * (value - mean); });
  });
  double cubes = 0;
  for (const double deviation : moments.deviation) cubes += deviation * deviation * deviation;
  constexpr double kLongTail = 1.5;  // Skewness.
  return third_moment > kLongTail * cubes * static_cast<double>(sample.rows());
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
  return SumOverRows(rows, [&](Index i) { return Dot(rows.row(i), rows.row(i)); }) /
         static_cast<double>(rows.rows());
}

// Large if the rows spread in few directions, and next to nothing if they spread in many.
float ChooseLift(MatrixView rows) {
  const Matrix covariance = CrossProduct(rows, rows);
  const double trace = Trace(covariance);
  if (trace <= 0) return 1;
  const double dimensions = trace * trace / (MeanSquare(covariance) * static_cast<double>(covariance.rows()));
  return static_cast<float>(std::sqrt(MeanSquare(rows)) * 8 / (dimensions * dimensions));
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
    const Neighbours near = ExactNeighbours(round == 0 ? start : LiftToSphere(Product(reduced, whitening)),
                                            probes, kProbeNeighbours);
    const Index k = near.index.cols();
    Matrix differences = Matrix::Uninitialised(probes * k, base.cols());
    ForEachRow(differences, [&](Index i) {
      std::ranges::transform(base.row(i / k), base.row(near.index(i / k, i % k)), differences.row(i).begin(),
                             std::minus());
    });
    const Matrix spread = CrossProduct(differences, differences);
    whitening =
        WhiteningFactor(spread, kRegularity * Trace(spread) / static_cast<double>(spread.rows()) + 1e-12);
  }
  return whitening;
}

// A square matrix whose metric is that of the whitened main axes, plus a smaller share of all axes, half
// whitened.
Matrix BlendMetrics(MatrixView reduced, std::span<const float> variances) {
  const Index main = std::min(kMainAxes, reduced.cols());
  const Matrix whitening = WhitenByNeighbours(reduced.Cols(0, main));
  Matrix metric(reduced.cols(), reduced.cols());
  AddScaled(metric.Rows(0, main).Cols(0, main),
            static_cast<float>(1 / MeanSquare(Product(reduced.Cols(0, main), whitening))),
            RowProducts(whitening, whitening));
  double wide_size = 0;
  for (const float variance : variances) wide_size += std::sqrt(variance);
  for (Index j = 0; j < metric.rows(); ++j)
    metric(j, j) += static_cast<float>(kWideShare / (std::sqrt(variances[j]) * wide_size));

  Eigensystem system = SymmetricEigensystem(metric);
  for (float& value : system.values) value = std::sqrt(std::max(value, 0.0F));
  ScaleColumns(system.vectors, system.values);
  return std::move(system.vectors);
}

Matrix HalfWhitening(std::span<const float> variances) {
  Matrix diagonal(std::ssize(variances), std::ssize(variances));
  for (Index j = 0; j < diagonal.rows(); ++j) diagonal(j, j) = std::pow(variances[j], -0.25F);
  return diagonal;
}

}  // namespace

Matrix Embedding::Embed(MatrixView features) const {
  std::vector<Index> all = CountUpTo(features.rows());
  return Embed(features, all);
}

Matrix Embedding::Embed(MatrixView features, std::span<const Index> rows) const {
  Require(features.cols() == projection.rows(), "a model needs the features that it was learnt on");
  Matrix points = Matrix::Uninitialised(std::ssize(rows), dimensions());
  ParallelFor(points.rows(), 256, [&](Index begin, Index end) {
    Matrix scaled = Matrix::Uninitialised(end - begin, features.cols());
    for (Index i = begin; i < end; ++i) {
      const std::span row = scaled.row(i - begin);
      if (roots) SignedRoots(features.row(rows[i]), row);
      scaling.Apply(roots ? row : features.row(rows[i]), row);
    }
    MultiplyBlock(scaled, Layout::kAsIs, projection, Layout::kAsIs, points.Rows(begin, end));
    for (Index i = begin; i < end; ++i) {
      points.row(i).back() = lift;
      Normalise(points.row(i));
    }
  });
  return points;
}

Embedding LearnEmbedding(MatrixView features, std::span<const Index> rows, Whitening whitening,
                         Random& random) {
  std::vector<Index> chosen = random.Sample(std::ssize(rows), kSampleRows);
  for (Index& i : chosen) i = rows[i];
  Matrix sample = Gather(features, chosen);
  Embedding embedding{.roots = NeedsRoots(sample)};
  if (embedding.roots) SignedRoots(sample.values(), sample.values());
  embedding.scaling = ChooseScaling(sample);
  ForEachRow(sample, [&](Index i) { embedding.scaling.Apply(sample.row(i), sample.row(i)); });

  const Eigensystem axes = PrincipalAxes(sample.Rows(0, std::min(kPcaRows, sample.rows())), kAxes, random);
  const Index count = axes.vectors.cols();
  embedding.projection = Matrix(features.cols(), count + 1);
  if (count == 0) return embedding;
  const Matrix reduced = Product(sample, axes.vectors);
  const Matrix blend =
      whitening == Whitening::kHalf ? HalfWhitening(axes.values) : BlendMetrics(reduced, axes.values);
  MultiplyBlock(axes.vectors, Layout::kAsIs, blend, Layout::kAsIs, embedding.projection.Cols(0, count));
  embedding.lift = ChooseLift(Product(reduced, blend));
  return embedding;
}

}  // namespace fewsight
