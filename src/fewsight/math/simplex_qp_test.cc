#include "fewsight/math/simplex_qp.h"

#include <numeric>

#include "fewsight/math/decompose.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

constexpr Index kSize = 7;
constexpr Index kK = 3;

float Objective(const Matrix& q, const Matrix& linear, const Matrix& w) {
  return Dot(Product(w, q).row(0), w.row(0)) + Dot(linear.row(0), w.row(0));
}

// Tries every way of putting each weight at 0, at its cap or between, and solves for those between.
float ExactMinimum(const Matrix& q, const Matrix& linear) {
  float best = INFINITY;
  for (int code = 0; code < std::pow(3, kSize); ++code) {
    Matrix w(1, kSize);
    std::vector<Index> free;
    for (int j = 0, rest = code; j < kSize; ++j, rest /= 3) {
      if (rest % 3 == 1) w(0, j) = 1.0F / kK;
      if (rest % 3 == 2) free.push_back(j);
    }
    if (free.empty()) continue;  // A vertex is also found with one of its weights counted as free.
    const Matrix factor = WhiteningFactor(Gather(Transposed(Gather(q, free)), free), 0);
    const Matrix inverse = RowProducts(factor, factor);
    Matrix pull = Product(w, q);
    AddScaled(pull, 0.5F, linear);
    const Matrix start = Product(inverse, Gather(Transposed(pull), free));
    const Matrix along = Product(inverse, Matrix(std::ssize(free), 1, 1));
    const auto sum = [](const Matrix& m) { return std::reduce(m.values().begin(), m.values().end()); };
    const float multiplier = (1 - sum(w) + sum(start)) / sum(along);
    for (Index i = 0; i < std::ssize(free); ++i) w(0, free[i]) = multiplier * along(i, 0) - start(i, 0);
    const auto [lowest, highest] = std::ranges::minmax(w.values());
    if (lowest > -1e-5F && highest < 1.0F / kK + 1e-5F) best = std::min(best, Objective(q, linear, w));
  }
  return best;
}

Matrix Solve(const Matrix& q, const Matrix& linear, int steps) {
  return SolveByIpfp({.multiply = [&](MatrixView w) { return Product(w, q); },
                      .linear = linear,
                      .start = Matrix(1, kSize, 1.0F / kSize),
                      .k = kK,
                      .max_steps = steps},
                     Progress());
}

TEST(SimplexQpTest, ConvexProgramsReachTheExactMinimum) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Matrix rows = Noise(12, kSize, seed);
    const Matrix q = CrossProduct(rows, rows);
    Matrix linear = Noise(1, kSize, seed + 50);
    Scale(linear, 5);
    EXPECT_NEAR(Objective(q, linear, Solve(q, linear, 20000)), ExactMinimum(q, linear), 2e-3) << seed;
  }
}

TEST(SimplexQpTest, ConcaveProgramsEndAtThePlantedVertex) {
  Matrix rows = Noise(200, kSize, 0);
  for (Index i = 0; i < rows.rows(); ++i) rows(i, 4) = rows(i, 6) = rows(i, 1);
  Matrix q = CrossProduct(rows, rows);
  Scale(q, -1);
  constexpr float kCap = 1.0F / kK;
  EXPECT_TRUE(
      Near(Solve(q, Matrix(1, kSize), 100), AsRow(std::vector<float>{0, kCap, 0, 0, kCap, 0, kCap}), 1e-6F));
}

}  // namespace
}  // namespace fewsight
