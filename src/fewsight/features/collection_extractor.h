// Describing a whole collection, through the cache.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/features/cache.h"
#include "fewsight/features/feature_pipeline.h"

namespace fewsight {

struct Region {
  Box pixels;
  Box relative;  // Of the image's sides.
};

// What gets a row. By default each image, and each shot of a video.
struct RowLayout {
  // The crops of the first items. One that has none gets no row; later items are taken whole.
  std::vector<std::vector<Region>> regions;
  std::optional<double> frame_rate;  // Frames a second, in the place of shots.
};

struct Descriptions {
  Matrix values;
  std::vector<Index> item_of_row;         // Never falls.
  std::vector<Where> where;               // For each row; empty if all are whole items.
  std::map<Index, std::string> failures;  // Items that could not be read, with the reason.
};

// It refers to what it is given.
struct CollectionExtractor {
  const ImageSet& images;
  const FeaturePipeline& pipeline;
  const RowLayout& layout;
  Cache& cache;

  // The pipeline is prepared only if something is not in the cache.
  Descriptions DescribeAll(Progress& progress) const;

  // Whether the item is to be cropped, and has no crop.
  bool IsEmpty(Index item) const { return item < std::ssize(layout.regions) && layout.regions[item].empty(); }

  // Visits what each of an item's rows shows; of a shot, its first frame. Keeps small copies of stills for
  // reports.
  void ForEachPicture(Index item, int min_side, const Progress& progress,
                      const std::function<void(const Image&, const Where&)>& visit) const;

  // For the cache: stands for `what` was computed from the pieces of an item. Empty without a cache, and for
  // the rows of a stack, which are read faster unless they need a network.
  std::string Key(Index item, std::string what) const;

  // What a row shows, with its longer side at most `side`, or the size of those copies if that is larger.
  Image Picture(Index item, const Where& where, int side) const;
};

}  // namespace fewsight
