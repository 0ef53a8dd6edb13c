#include "fewsight/detect/dense/views.h"

#include "fewsight/detect/dense/parameters.h"
#include "fewsight/math/testing.h"

namespace fewsight {
namespace {

TEST(ViewsTest, ALargeCollectionIsSampledButKeepsItsRareClassInEveryFold) {
  DetectionDataset dataset{.classes = {"common", "rare"}};
  for (int i = 0; i < 4000; ++i)
    dataset.photos.push_back({{640, 480}, {{{10, 10, 50, 50}, i % 500 == 0 ? 1 : 0}}});
  const DenseScanner scanner{.backbone = std::make_shared<Backbone>(Catalogue()[0], false),
                             .resolution = {37}};
  Random random(0);
  Index patches = 0;
  std::vector<Index> rare(kHeads.count);
  for (const PhotoViews& photo : PlanViews(dataset, scanner, /*mirror=*/true, random)) {
    patches += photo.patches();
    rare[photo.fold] += dataset.photos[photo.photo].Count(1);
  }
  EXPECT_NEAR(static_cast<double>(patches) / static_cast<double>(kViews.max_patches), 0.98, 0.02);
  EXPECT_EQ(rare, std::vector<Index>(kHeads.count, 8 / kHeads.count));
}

// Each photo has a triangle, which points to the right in one of `period` of them, and else to the left.
DetectionDataset Triangles(Index period) {
  DetectionDataset dataset{.classes = {"a"}, .photos = {12, {{40, 40}, {{{0, 0, 40, 40}}}}}};
  dataset.load = [period](Index photo, int) {
    Image image({40, 40, 1});
    for (int i = 0; i < 40 * 40; ++i)
      image.pixels[i] = 2 * std::abs(i / 40 - 20) < (photo % period == 0 ? 39 - i % 40 : i % 40) ? 1 : 0;
    return Photo(image, image.shape);
  };
  return dataset;
}

TEST(ViewsTest, AClassIsHandedOnlyIfItFacesOneWay) {
  Random random(0);
  EXPECT_TRUE(HasHandedClass(Triangles(1), random));
  EXPECT_FALSE(HasHandedClass(Triangles(2), random));
}

}  // namespace
}  // namespace fewsight
