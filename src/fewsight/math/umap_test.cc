#include "fewsight/math/umap.h"

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(UmapTest, KeepsClustersApart) {
  Planted blobs = PlantBlobs(std::vector<Index>(12, 40), 30, 2, 0);
  NormaliseRows(blobs.rows);
  Random random(0);
  const Matrix plane = Umap(blobs.rows, random);
  Index right = 0;
  for (Index i = 0; i < plane.rows(); ++i) {
    std::vector<float> closeness;
    for (Index j = 0; j < plane.rows(); ++j)
      closeness.push_back(-std::hypot(plane(i, 0) - plane(j, 0), plane(i, 1) - plane(j, 1)));
    right += blobs.classes[Largest(closeness, 2)[1]] == blobs.classes[i] ? 1 : 0;
  }
  EXPECT_GT(right, 0.97 * 480);
}

}  // namespace
}  // namespace fewsight
