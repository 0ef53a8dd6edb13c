#include "fewsight/math/kmeans_tree.h"

#include <set>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/rows.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(KMeansTreeTest, AWordNeverMixesFarClusters) {
  const Planted planted = PlantBlobs(std::vector<Index>(60, 50), 37, 8, 1);
  BasicMatrix<std::int8_t> bytes(3000, 37);
  std::vector<const std::int8_t*> points;
  for (Index i = 0; i < 3000; ++i) {
    RoundToBytes(planted.rows.row(i), bytes.row(i));
    points.push_back(bytes.row(i).data());
  }
  Random random(0);
  const KMeansTree tree = FitKMeansTree(points, 37, 600, random, Progress());
  EXPECT_NEAR(tree.words(), 600, 30);
  std::set<std::pair<int, int>> seen;
  for (Index i = 0; i < 3000; ++i) seen.emplace(tree.Word(bytes.row(i)), planted.classes[i]);
  EXPECT_LE(std::ssize(seen), tree.words() + 3);
}

TEST(KMeansTreeTest, TheBestColumnIsThatOfAPlainProduct) {
  for (const Index cols : {1, 7, 16, 17, 32}) {
    const Matrix columns = Noise(131, 32, cols);
    const Matrix values = Noise(1, 131, 5);
    std::vector<std::int8_t> bytes(131);
    RoundToBytes(values.row(0), bytes);
    const std::vector<float> wide(bytes.begin(), bytes.end());
    EXPECT_EQ(BestColumn(bytes.data(), columns.Cols(0, cols)),
              BestColumns(PlainProduct(AsRow(wide), columns.Cols(0, cols)))[0]);
  }
}

TEST(KMeansTreeTest, RefusesChildrenThatAreNoTree) {
  for (const std::vector<int>& children : {std::vector{3, 0, 0}, {0, 1, 1}, {1, 0, 0}})
    EXPECT_THROW(KMeansTree({3, 4}, children), Error);
}

}  // namespace
}  // namespace fewsight
