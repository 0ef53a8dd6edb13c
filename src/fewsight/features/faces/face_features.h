// Features of a crop that shows one face.
#pragma once

#include <memory>

#include "fewsight/features/extractor.h"

namespace fewsight {

// RootSIFT at the landmarks of the aligned face, summed with that of its mirror image.
std::unique_ptr<Extractor> MakeFaceFeatures();

// `network` sees the face aligned by five points, as ArcFace and SFace expect.
std::unique_ptr<Extractor> MakeAlignedFaces(std::unique_ptr<Extractor> network);

}  // namespace fewsight
