#include "fewsight/learn/bags/feature_map.h"

#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"

namespace fewsight {
namespace {

constexpr Index kLandmarks = 2048;
constexpr Index kPaperLandmarks = 4096;
constexpr Index kDirections = 768;
constexpr Index kSampleRows = 8192;
constexpr Index kBlock = 256;

Matrix Scaled(const FeatureMap& map, MatrixView features, std::span<const Index> rows) {
  Matrix out = Matrix::Uninitialised(std::ssize(rows), features.cols());
  const bool any_roots = std::ranges::count(map.roots, 1) > 0;
  ForEachRow(out, [&](Index i) {
    const std::span from = features.row(rows[i]);
    const std::span row = out.row(i);
    if (any_roots) SignedRoots(from, row);
    for (Index j = 0; any_roots && j < features.cols(); ++j) row[j] = map.roots[j] != 0 ? row[j] : from[j];
    map.scaling.Apply(any_roots ? row : from, row);
    if (map.kernel != Kernel::kChiSquare) return;
    for (float& value : row) value = std::max(value, 0.0F);
    const float sum = std::max(1e-30F, std::reduce(row.begin(), row.end()));
    for (float& value : row) value /= sum;
  });
  return out;
}

// Matern's of order 3/2, (1 + r) exp(-r); or exp(-chi square) of histograms that sum to 1.
Matrix KernelValues(Kernel kernel, MatrixView rows, MatrixView landmarks) {
  Matrix values =
      kernel == Kernel::kMatern ? RowProducts(rows, landmarks) : Matrix(rows.rows(), landmarks.rows());
  std::vector<float> squares(landmarks.rows());
  for (Index l = 0; l < landmarks.rows(); ++l) squares[l] = Dot(landmarks.row(l), landmarks.row(l));
  const Matrix by_feature = kernel == Kernel::kMatern ? Matrix() : Transposed(landmarks);
  ForEachRow(values, [&](Index i) {
    const std::span out = values.row(i);
    if (kernel == Kernel::kChiSquare) {
      for (Index j = 0; j < rows.cols(); ++j) AddChiSquares(rows(i, j), by_feature.row(j), out);
      Exp(-1, 0, out);
      return;
    }
    const float square = Dot(rows.row(i), rows.row(i));
    std::vector<float> distances(out.size());
    for (std::size_t l = 0; l < out.size(); ++l)
      distances[l] = std::max(0.0F, square + squares[l] - 2 * out[l]);
    SignedRoots(distances, distances);
    std::ranges::copy(distances, out.begin());
    Exp(-1, 0, out);
    for (std::size_t l = 0; l < out.size(); ++l) out[l] *= 1 + distances[l];
  });
  return values;
}

std::vector<Index> SampleOf(std::span<const Index> rows, Index count, Random& random) {
  std::vector<Index> sample = random.Sample(std::ssize(rows), count);
  for (Index& i : sample) i = rows[i];
  return sample;
}

// Nystrom's: products of mapped rows are the kernel, as far as the landmarks span it.
void AddLandmarks(FeatureMap& map, MatrixView features, std::span<const Index> rows) {
  map.landmarks = Scaled(map, features, rows);
  const Matrix values = KernelValues(map.kernel, map.landmarks, map.landmarks);
  map.projection = WhiteningFactor(values, std::max(1e-4, 2e-7 * static_cast<double>(values.rows())));
}

Matrix OrthonormalRows(MatrixView rows) {
  const Matrix products = RowProducts(rows, rows);
  return CrossProduct(
      WhiteningFactor(products, 1e-6 * Trace(products) / std::sqrt(double(rows.rows())) + 1e-30), rows);
}

// One step of subspace iteration, which starts from some of the rows themselves.
Matrix MainDirections(MatrixView sample, const Progress& progress) {
  Matrix basis = OrthonormalRows(sample.Rows(0, std::min(kDirections, sample.rows())));
  progress.ThrowIfCancelled();
  if (sample.rows() > kDirections) basis = OrthonormalRows(CrossProduct(RowProducts(sample, basis), sample));
  return Transposed(basis);
}

}  // namespace

Matrix FeatureMap::Apply(MatrixView values, std::span<const Index> rows, Index ones,
                         const Progress& progress) const {
  Require(values.cols() == features(), "a model needs the features that it was learnt on");
  Matrix out = Matrix::Uninitialised(std::ssize(rows), dimensions() + ones);
  ParallelFor(out.rows(), kBlock, [&](Index begin, Index end) {
    progress.ThrowIfCancelled();
    Matrix block = Scaled(*this, values, rows.subspan(begin, end - begin));
    if (kernel != Kernel::kLinear) block = KernelValues(kernel, block, landmarks);
    if (projection.rows() > 0)
      MultiplyBlock(block, Layout::kAsIs, projection, Layout::kAsIs,
                    out.Rows(begin, end).Cols(0, dimensions()));
    for (Index i = begin; i < end; ++i) {
      if (projection.rows() == 0) std::ranges::copy(block.row(i - begin), out.row(i).begin());
      std::ranges::fill(out.row(i).last(ones), 1);
    }
  });
  return out;
}

void FeatureMap::FoldInto(Matrix& weights) {
  if (projection.rows() > 0 && weights.rows() <= projection.cols())
    weights = RowProducts(weights, std::exchange(projection, {}));
}

FeatureMap LearnFeatureMap(MatrixView features, std::span<const Index> rows, Kernel kernel, Random& random,
                           const Progress& progress) {
  const std::vector<Index> chosen = SampleOf(rows, kSampleRows, random);
  const Index width = features.cols();
  FeatureMap map{.roots = std::vector<float>(width, 1),
                 .scaling = {std::vector<float>(width), std::vector<float>(width, 1)}};
  for (const Index i : chosen) {
    for (Index j = 0; j < width; ++j) map.roots[j] = features(i, j) < 0 ? 0 : map.roots[j];
  }
  Matrix sample = Scaled(map, features, chosen);
  ColumnMoments moments = MeasureColumns(sample);
  const float total = std::sqrt(Dot(moments.deviation, moments.deviation));
  map.scaling.centre = std::move(moments.mean);
  for (Index j = 0; j < width; ++j) {
    const float unit =
        kernel == Kernel::kLinear ? total : moments.deviation[j] * std::sqrt(static_cast<float>(width));
    map.scaling.factor[j] = unit > 1e-30F ? 1 / unit : 0;
  }
  map.kernel = kernel;
  if (kernel != Kernel::kLinear) {
    AddLandmarks(map, features, std::span(chosen).first(std::min(kLandmarks, std::ssize(chosen))));
  } else if (3 * width > 4 * kDirections) {
    ForEachRow(sample, [&](Index i) { map.scaling.Apply(sample.row(i), sample.row(i)); });
    map.projection = MainDirections(sample, progress);
  }
  return map;
}

FeatureMap PlainFeatureMap(MatrixView features, std::span<const Index> rows, Kernel kernel, Random& random,
                           const Progress& progress) {
  const Index width = features.cols();
  FeatureMap map{
      std::vector<float>(width), {std::vector<float>(width), std::vector<float>(width, 1)}, kernel};
  progress.ThrowIfCancelled();
  if (kernel != Kernel::kLinear) {
    AddLandmarks(map, features, SampleOf(rows, kPaperLandmarks, random));
    return map;
  }
  const ColumnMoments moments = MeasureColumns(Gather(features, SampleOf(rows, kSampleRows, random)));
  for (Index j = 0; j < width; ++j) {
    if (const float size = std::hypot(moments.mean[j], moments.deviation[j]); size > 1e-30F)
      map.scaling.factor[j] = 1 / size;
  }
  return map;
}

}  // namespace fewsight
