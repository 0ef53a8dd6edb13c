// What training sees: the tiles of the boxed photos, and where those are few, altered copies of them.
#pragma once

#include "fewsight/detect/dense/scanner.h"

namespace fewsight {

struct View {
  Tile tile;
  std::vector<GroundTruthBox> objects;  // In its cells.
  TileFeatures features;                // Empty until it is described.
};

struct PhotoViews {
  Index photo = 0;
  int fold = 0;  // Each class is spread evenly over the folds.
  std::vector<View> views;

  Index patches() const;
};

// In random order. Of a large collection it draws some tiles, and rather those with rare classes.
std::vector<PhotoViews> PlanViews(const DetectionDataset& dataset, const DenseScanner& scanner, bool mirror,
                                  Random& random);

// Whether the objects of some class all face one way, as arrows do. Their mirror images are then something
// else.
bool HasHandedClass(const DetectionDataset& dataset, Random& random);

}  // namespace fewsight
