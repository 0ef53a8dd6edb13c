// What a sample of the images says about them all.
#pragma once

#include <optional>

#include "fewsight/base/progress.h"
#include "fewsight/features/cache.h"
#include "fewsight/image/image_set.h"

namespace fewsight {

struct ImageStats {
  ImageShape median;  // Has 3 channels if the collection is in colour, whatever its files store.
  std::optional<DeepRange> deep_range;
};

ImageStats MeasureImages(const ImageSet& images, Cache& cache, Progress& progress);

}  // namespace fewsight
