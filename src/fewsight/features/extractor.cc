#include "fewsight/features/extractor.h"

#include <nlohmann/json.hpp>

#include "fewsight/image/resample.h"

namespace fewsight {

// Twice, because small shapes show the decoder's rough shrinking.
ExtractorInfo FixedSizeExtractor::info() const {
  return {.size = size(), .min_side = 2 * std::max(input_.width, input_.height)};
}

void FixedSizeExtractor::Extract(const Image& image, std::span<float> row, TokenGrid* /*tokens*/) const {
  if (image.shape == input_) {
    Compute(image, row);
  } else {
    Compute(Resample(image, input_), row);
  }
}

nlohmann::json FixedSizeExtractor::SaveAs(const char* kind) const {
  return {{"kind", kind}, {"width", input_.width}, {"height", input_.height}, {"channels", input_.channels}};
}

}  // namespace fewsight
