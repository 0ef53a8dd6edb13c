// Finds objects with a few small heads on a frozen network's tokens.
#pragma once

#include "fewsight/detect/dense/backbone.h"
#include "fewsight/detect/dense/head.h"
#include "fewsight/detect/nms.h"
#include "fewsight/math/rows.h"

namespace fewsight {

struct DenseScanner {
  std::shared_ptr<Backbone> backbone;
  Resolution resolution;
  ColumnScaling scaling;    // Standardises a token.
  std::vector<Head> heads;  // Their answers are averaged.

  std::vector<Tile> Tiles(ImageShape photo) const;

  // See Detector.
  int MinSide(ImageShape photo) const;
  void Prepare(Progress& progress) const;
  std::vector<Detection> Detect(const Photo& photo, TokenCache* cache, const Progress& progress) const;
};

// A rectangle of a tile's patches.
struct PatchWindow {
  Index top = 0;
  Index left = 0;
  Index rows = 0;
  Index cols = 0;
};

HeadInput CutInput(const TileFeatures& features, const PatchWindow& window, const ColumnScaling& scaling);

// Detection by some of a scanner's heads. describe(tile) is called on any thread.
std::vector<Detection> DetectWith(const DenseScanner& scanner, std::span<const Head> heads, ImageShape photo,
                                  const std::function<TileFeatures(const Tile&)>& describe);

}  // namespace fewsight
