// Changing the size of an image.
#pragma once

#include "fewsight/base/image.h"

namespace fewsight {

// Bicubic, and widened when shrinking so that it does not alias: the filter of Pillow, on which networks were
// trained. Colour becomes grey by its luma.
Image Resample(const Image& image, ImageShape shape);

// `box` is in shares of the sides. The result is whole pixels, at least one.
Image Crop(const Image& image, const Box& box);

// Keeps the proportions, and never enlarges.
Image ShrinkToFit(const Image& image, int side);

}  // namespace fewsight
