#include "fewsight/math/product.h"

#include <rapidcheck.h>

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(ProductTest, MatchesThePlainLoopForAnyShape) {
  EXPECT_TRUE(rc::check([] {
    const Matrix a = Noise(*rc::gen::inRange(1, 300), *rc::gen::inRange(1, 20), 1);
    const Matrix b = Noise(a.cols(), *rc::gen::inRange(1, 200), 2);
    const Matrix expected = PlainProduct(a, b);
    RC_ASSERT(bool(Near(Product(a, b), expected, 1e-4F)));
    RC_ASSERT(bool(Near(RowProducts(a, Transposed(b)), expected, 1e-4F)));
    RC_ASSERT(bool(Near(CrossProduct(Transposed(a), b), expected, 1e-4F)));
  }));
}

TEST(ProductTest, LongSumsAreTheSameBytesOnAnyNumberOfThreads) {
  const Matrix a = Noise(5000, 12, 3);
  Matrix alone;
  WithThreads(1, [&] { alone = CrossProduct(a, a); });
  EXPECT_EQ(CrossProduct(a, a), alone);
  EXPECT_TRUE(Near(alone, PlainProduct(Transposed(a), a), 0.02F));
}

}  // namespace
}  // namespace fewsight
