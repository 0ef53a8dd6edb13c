#include "fewsight/math/sparse_pca.h"

#include "fewsight/math/decompose.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

using Form = SparseFormulation;

Matrix Correlated(Index rows, Index cols, std::uint64_t seed) {
  Matrix data = Noise(rows, cols, seed);
  AddScaled(data, 1, PlainProduct(Noise(rows, 3, seed + 100), Noise(3, cols, seed + 200)));
  return data;
}

SparsePca Fit(MatrixView data, const SparsePcaOptions& options) {
  Progress progress;
  return FitSparsePca(data, options, progress);
}

// For each number of columns, the largest |Ax|^2 over all supports.
std::vector<double> BestOfAllSupports(MatrixView data) {
  std::vector<double> best(data.cols() + 1);
  const Matrix columns = Transposed(data);
  for (unsigned mask = 1; mask < 1U << data.cols(); ++mask) {
    std::vector<Index> support;
    for (Index j = 0; j < data.cols(); ++j) {
      if ((mask >> j & 1) != 0) support.push_back(j);
    }
    const Matrix chosen = Gather(columns, support);
    best[support.size()] =
        std::max<double>(best[support.size()], SymmetricEigensystem(RowProducts(chosen, chosen)).values[0]);
  }
  return best;
}

TEST(SparsePcaTest, ReachesTheBruteForceOptimumUnderAnL0ConstraintOrPenalty) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Matrix data = Correlated(30, 9, seed);
    const std::vector<double> best = BestOfAllSupports(data);
    double penalised = 0;
    for (Index s = 1; s <= 9; ++s) {
      const SparsePca found = Fit(data, {.components = 1, .formulation = {.nonzeros = s}, .centre = false});
      EXPECT_NEAR(30 * found.explained_variance[0], best[s], 1e-4 * best[s]) << seed << " " << s;
      EXPECT_EQ(found.components.entries(), s);
      penalised = std::max(penalised, best[s] - 20.0 * static_cast<double>(s));
    }
    EXPECT_NEAR(Fit(data, {.components = 1, .formulation = {.penalty = 20}, .centre = false}).objective[0],
                penalised, 1e-3 * penalised);
  }
}

// In three dimensions a fine grid of the sphere stands for all vectors.
TEST(SparsePcaTest, EveryFormulationReachesTheBestOfAGrid) {
  const Matrix data = Correlated(12, 3, 7);
  for (int variant = 0; variant < 16; ++variant) {
    const bool l1 = (variant & 2) != 0;
    const Form form{.variance = Form::Variance(variant & 1),
                    .sparsity = l1 ? Form::Sparsity::kL1 : Form::Sparsity::kL0,
                    .nonzeros = 2,
                    .penalty = (variant & 4) != 0 ? 2.0F : 0,
                    .non_negative = (variant & 8) != 0};
    double best = 0;
    for (int point = 1; point < 61 * 61 * 61; point += 1) {
      const int place[] = {point % 61 - 30, point / 61 % 61 - 30, point / 3721 - 30};
      if (std::max({std::abs(place[0]), std::abs(place[1]), std::abs(place[2])}) != 30) continue;
      std::vector<float> x(std::begin(place), std::end(place));
      Normalise(x);
      const double size =
          l1 ? std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]) : 3 - double(std::ranges::count(x, 0));
      if ((form.non_negative && std::ranges::min(x) < 0) ||
          (form.penalty == 0 && size > (l1 ? std::sqrt(2.0) : 2)))
        continue;
      double spread = 0;
      for (Index i = 0; i < data.rows(); ++i)
        spread += std::pow(std::abs(Dot(data.row(i), x)), (variant & 1) != 0 ? 1 : 2);
      if ((variant & 1) == 0) spread = std::sqrt(spread);
      best = std::max(best, (form.penalty > 0 && !l1 ? spread * spread : spread) - form.penalty * size);
    }
    EXPECT_NEAR(Fit(data, {.components = 1, .formulation = form, .centre = false}).objective[0], best,
                0.01 * best)
        << variant;
  }
}

TEST(SparsePcaTest, DeflationEqualsProjectingTheMatrixItself) {
  Matrix data = Correlated(40, 12, 4);
  const SparsePca found = Fit(data, {.components = 4, .formulation = {.nonzeros = 5}, .centre = false});
  const Matrix components = ToDense(found.components);
  for (Index c = 0; c < 4; ++c) {
    const MatrixView x = components.Rows(c, c + 1);
    EXPECT_TRUE(Near(
        ToDense(Fit(data, {.components = 1, .formulation = {.nonzeros = 5}, .centre = false}).components), x,
        0.01F));
    AddScaled(data, -1, PlainProduct(PlainProduct(data, Transposed(x)), x));
  }
}

TEST(SparsePcaTest, SparseDataIsCentredAsDenseDataIs) {
  Matrix data = Correlated(200, 14, 5);
  for (float& value : data.values()) value = std::max(value - 0.5F, 0.0F);
  const SparsePcaOptions options{
      .components = 3, .formulation = {.nonzeros = 14}, .max_steps = 2000, .tolerance = 1e-9};
  Progress progress;
  const SparsePca sparse = FitSparsePca(ToSparse(data), options, progress);
  const ColumnScaling centring{MeasureColumns(data).mean, std::vector<float>(14, 1)};
  const Matrix centred = centring.Apply(data);
  const Eigensystem axes = SymmetricEigensystem(CrossProduct(centred, centred));
  for (Index c = 0; c < 3; ++c) {
    EXPECT_NEAR(199 * sparse.explained_variance[c], axes.values[c], 1e-3 * axes.values[c]);
    EXPECT_NEAR(199 * Fit(data, options).explained_variance[c], axes.values[c], 1e-3 * axes.values[c]);
  }
}

TEST(SparsePcaTest, ComponentsAreEmptyOnceNothingIsLeft) {
  const SparsePca found = Fit(Noise(20, 2, 1), {.components = 4, .formulation = {.nonzeros = 1}});
  EXPECT_EQ(found.components.starts, (std::vector<Index>{0, 1, 2, 2, 2}));
  EXPECT_EQ(Fit(Matrix(5, 3), {}).components.entries(), 0);
}

TEST(SparsePcaTest, EqualEntriesShareAnL1Budget) {
  const std::vector<float> v = {2, -2, 2, 1};
  const SparseMatrix x = BestLoadings(v, {.sparsity = Form::Sparsity::kL1, .nonzeros = 2});
  EXPECT_NEAR(x.Dot(0, v), 2 * std::sqrt(2.0), 1e-6);
}

}  // namespace
}  // namespace fewsight
