#include "fewsight/learn/bags/tags.h"

#include <set>

#include "fewsight/learn/bags/left_out.h"
#include "fewsight/learn/bags/matching.h"
#include "fewsight/learn/bags/mimlca.h"
#include "fewsight/math/decompose.h"
#include "fewsight/math/product.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

struct Album {
  Planted faces;
  Bags bags;
  std::vector<int> wanted;
};

// The people from `named` on are strangers. A sixth of the names are missing, and a quarter of the photos
// have a wrong one.
Album MakeAlbum(int people, int named, Index each, Index cols, std::uint64_t seed) {
  Album album{PlantBlobs(std::vector<Index>(people, each), cols, 1, seed),
              {.tag_count = named, .exclusive = true}};
  const std::vector<int>& who = album.faces.classes;
  Random random(seed);
  std::set<int> present;
  for (const Index row : random.Sample(std::ssize(who), std::ssize(who))) {
    if (present.empty() || present.contains(who[row]) || random.Uniform() < 0.5) {
      album.bags.bags.emplace_back();
      present.clear();
    }
    present.insert(who[row]);
    album.bags.bags.back().rows.push_back(row);
  }
  album.wanted.assign(who.size(), kNoTag);
  for (Bag& bag : album.bags.bags) {
    std::set<int> tags;
    for (const Index row : bag.rows) {
      if (who[row] < named && random.Below(6) > 0) tags.insert(who[row]);
    }
    if (random.Below(4) == 0) tags.insert(static_cast<int>(random.Below(named)));
    bag.tags.assign(tags.begin(), tags.end());
    for (const Index row : bag.rows) album.wanted[row] = tags.contains(who[row]) ? who[row] : kNoTag;
  }
  return album;
}

double Share(std::span<const int> found, std::span<const int> wanted) {
  Index right = 0;
  for (std::size_t i = 0; i < found.size(); ++i) right += found[i] == wanted[i] ? 1 : 0;
  return static_cast<double>(right) / static_cast<double>(found.size());
}

TEST(TagsTest, NamesFacesAndFindsTheStrangers) {
  for (const Index cols : {40, 1100}) {  // Through the kernel, and through the main directions.
    const Album album = MakeAlbum(12, 10, 30, cols, 1);
    Progress progress;
    const Tagged tagged = LearnTags(album.faces.rows, album.bags, {}, progress);
    EXPECT_GT(Share(tagged.answers.classes, album.wanted), 0.97) << cols;
    EXPECT_TRUE(tagged.faceless.empty());

    const Planted fresh = PlantBlobs(std::vector<Index>(40, 5), cols, 1, 1);
    std::vector<Bag> singles;
    for (Index row = 0; row < 200; ++row) singles.push_back({{row}});
    Predictions answers;
    tagged.model.Predict(fresh.rows, singles, answers, progress);
    EXPECT_GT(Share(std::span(answers.classes).first(50), fresh.classes), 0.95);
    EXPECT_LT(std::ranges::count_if(std::span(answers.confidence).subspan(50),
                                    [&](float c) { return c >= tagged.model.min_confidence; }),
              15);
  }
}

TEST(TagsTest, AKeywordThatIsNobodyGoesToNoFace) {
  Album album = MakeAlbum(40, 20, 15, 600, 2);
  AddScaled(album.faces.rows.Rows(300, 600), -1, Matrix(album.faces.rows.Rows(300, 600)));
  AddScaled(album.faces.rows.Rows(300, 600), 1.4F, Noise(300, 600, 9));  // No stranger recurs.
  for (std::size_t b = 0; b < album.bags.bags.size(); b += 3) album.bags.bags[b].tags.push_back(20);
  ++album.bags.tag_count;
  Progress progress;
  const Tagged tagged = LearnTags(album.faces.rows, album.bags, {}, progress);
  EXPECT_EQ(std::ranges::count(tagged.answers.classes, 20), 0);
  EXPECT_GT(Share(std::span(tagged.answers.classes).first(300), album.wanted), 0.97);
}

TEST(TagsTest, LeavingABagOutEqualsFittingWithoutIt) {
  const Matrix points = Noise(30, 12, 1);
  const Matrix targets = Noise(30, 3, 2);
  Bags bags{.tag_count = 30};
  for (int b = 0; b < 10; ++b) bags.bags.push_back({{3 * b, 3 * b + 1, 3 * b + 2}, {b}});
  Random random(0);
  Progress progress;
  LeftOutRidge ridge(points, 2, bags, random, progress);
  ridge.Fit(ToSparse(targets));
  const MatrixView others = points.Rows(3, 30);
  const Matrix root = WhiteningFactor(CrossProduct(others, others), 2);
  const Matrix expected = PlainProduct(
      points.Rows(0, 3), PlainProduct(RowProducts(root, root), CrossProduct(others, targets.Rows(3, 30))));
  EXPECT_TRUE(Near(ridge.Scores(CountUpTo(3)), expected, 0.01F));
  EXPECT_TRUE(Near(ridge.ScoresOfStrangers(CountUpTo(3), 3), expected, 0.01F));
  EXPECT_NEAR(ridge.ScoresOfTargets()[4], expected(1, 1), 0.01);
}

TEST(TagsTest, TwoFacesNeverShareAName) {
  const Bags bags{{{{0, 1, 2}, {0, 1}}}, 2, true};
  Matching matching(bags);
  matching.Update(std::vector<float>{50, 1e-3F, 50, 1e-3F, 1e-3F, 9}, std::vector<float>(3, 1));
  const std::vector<int> found = matching.Decide().classes;
  EXPECT_LE(std::ranges::count(found, 0), 1);
  EXPECT_EQ(found[2], 1);
}

TEST(MimlcaTest, TheObjectiveNeverRises) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Album album = MakeAlbum(8, 8, 25, seed % 2 == 0 ? 6 : 300, seed);
    for (float& value : album.faces.rows.values()) value = std::abs(value);
    Progress progress;
    const std::vector<double> objective =
        FitMimlca(album.faces.rows, album.bags, {seed < 4 ? Kernel::kLinear : Kernel::kChiSquare}, progress)
            .objective;
    ASSERT_GE(objective.size(), 2);
    for (std::size_t step = 1; step < objective.size(); ++step)
      EXPECT_LE(objective[step], objective[step - 1] * (1 + 1e-5));
  }
}

// L = X+ J solves least squares, so what X L leaves of J is at right angles to X.
TEST(MimlcaTest, MlcaTransformsOntoTheProjectionOfTheClasses) {
  const Planted planted = PlantBlobs({16, 25, 36}, 7, 2, 3);
  Progress progress;
  Matrix left = FitMlca(planted.rows, planted.classes, 3, {}, progress).Transform(planted.rows, progress);
  for (Index i = 0; i < left.rows(); ++i)
    left(i, planted.classes[i]) -= 1 / static_cast<float>(4 + planted.classes[i]);
  EXPECT_TRUE(Near(CrossProduct(planted.rows, left), Matrix(7, 3), 2e-3F));
}

}  // namespace
}  // namespace fewsight
