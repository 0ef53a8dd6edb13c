#include "fewsight/math/kmeans.h"

#include <set>

#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(KMeansTest, FindsPlantedClustersBesideAFixedCentre) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Planted blobs = PlantBlobs({200, 100, 50, 20}, 20, 10, seed);
    NormaliseRows(blobs.rows);
    Random random(seed);
    const KMeans fit =
        FitKMeans(blobs.rows, {.clusters = 3, .trials = 5, .fixed = blobs.rows.Rows(0, 1)}, random);
    std::set<int> found;
    for (const int nearest : AssignToNearest(fit.centres, blobs.rows).centre)
      found.insert(blobs.classes[nearest]);
    EXPECT_EQ(found, (std::set{1, 2, 3}));
  }
}

}  // namespace
}  // namespace fewsight
