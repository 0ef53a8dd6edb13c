// The two parts of `builtin`, the features that need no download.
#pragma once

#include <memory>

#include "fewsight/features/extractor.h"

namespace fewsight {

// 12 signed gradient directions of the grey image, pooled on a soft grid of 7 x 7.
std::unique_ptr<Extractor> MakeSoftGradients(ImageShape shape);

// Rectified responses of contrast-normalised colour patches, pooled on a soft grid of 4 x 4 (after Coates and
// Ng, 2012). The filters are fixed, so that rows from different collections can be compared.
std::unique_ptr<Extractor> MakePatches(ImageShape shape);

}  // namespace fewsight
