// The features of the papers' experiments.
#pragma once

#include <memory>

#include "fewsight/features/extractor.h"

namespace fewsight {

// The values from 0 to 1, channel by channel and row by row.
std::unique_ptr<Extractor> MakePixels(ImageShape shape);

// Histograms of oriented gradients (Dalal and Triggs, 2005) on the grey image: 9 unsigned directions, cells
// of 4 pixels (8 on sides above 32), and overlapping blocks of 2 x 2 cells with L2-Hys norms. Sides are at
// least 8.
std::unique_ptr<Extractor> MakeHog(ImageShape shape);

}  // namespace fewsight
