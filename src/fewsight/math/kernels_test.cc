#include "fewsight/math/kernels.h"

#include <hwy/targets.h>

#include "fewsight/math/rows.h"
#include "fewsight/math/sparse.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

// Runs each test on every instruction set that this CPU has.
class KernelsTest : public testing::TestWithParam<std::int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(Targets, KernelsTest, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

TEST_P(KernelsTest, ElementwiseKernelsMatchPlainLoopsAtEveryLength) {
  for (Index n = 1; n <= 70; ++n) {
    const Matrix a = Noise(1, n, n);
    const Matrix b = Noise(1, n, 100 + n);
    EXPECT_NEAR(Dot(a.row(0), b.row(0)), PlainProduct(a, Transposed(b))(0, 0), 1e-4);
    Matrix sum = b;
    Matrix exponential = a;
    Matrix roots = a;
    Axpy(3, a.row(0), sum.row(0));
    Exp(0.5F, -1, exponential.row(0));
    SignedRoots(a.row(0), roots.row(0));
    for (Index j = 0; j < n; ++j) {
      EXPECT_NEAR(sum(0, j), 3 * a(0, j) + b(0, j), 1e-5);
      EXPECT_NEAR(exponential(0, j), std::exp(0.5F * a(0, j) - 1), 1e-5);
      EXPECT_NEAR(roots(0, j) * std::abs(roots(0, j)), a(0, j), 1e-5);
    }
  }
}

TEST_P(KernelsTest, SparseProductMatchesTheDenseOne) {
  Matrix dense = Noise(20, 30, 0);
  SparseMatrix sparse;
  for (Index i = 0; i < dense.rows(); ++i) {
    for (Index j = 0; j < dense.cols(); ++j) {
      if (j >= i || dense(i, j) < -0.5F) dense(i, j) = 0;
      if (dense(i, j) != 0) sparse.Add(j, dense(i, j));
    }
    sparse.EndRow();
  }
  for (const Index width : {1, 7, 16, 37, 64, 85}) {
    const Matrix other = Noise(30, width, width);
    EXPECT_TRUE(Near(Product(sparse, other), PlainProduct(dense, other), 1e-4F)) << width;
  }
}

TEST_P(KernelsTest, ShortlistKeepsTheBestAndPrefersEarlierTies) {
  Matrix scores = Noise(1, 333, 1);
  for (float& score : scores.values()) score = std::round(4 * score) - 20;
  Shortlist list;
  Offer(scores.row(0).first(101), 0, list);
  Offer(scores.row(0).subspan(101), 101, list);
  EXPECT_EQ(std::vector<Index>(list.items + 1, std::end(list.items)),
            Largest(scores.row(0), Shortlist::kLength));
}

TEST(KernelsTest, NarrowProductsEqualPlainOnes) {
  for (const Index rows : {1, 7, 13, 14, 40}) {
    for (const Index cols : {1, 16, 37}) {
      const Matrix a = Noise(rows, 23, 1);
      const Matrix b = Noise(23, cols, 2);
      Matrix out(rows, cols);
      MultiplyNarrow(a, b, out);
      EXPECT_TRUE(Near(out, PlainProduct(a, b), 1e-4F));
    }
  }
}

}  // namespace
}  // namespace fewsight
