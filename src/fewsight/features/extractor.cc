#include "fewsight/features/extractor.h"

#include <nlohmann/json.hpp>

#include "fewsight/image/resample.h"

namespace fewsight {

// Twice, because small shapes show the decoder's rough shrinking.
int FixedSizeExtractor::min_side() const { return 2 * std::max(input_.width, input_.height); }

void FixedSizeExtractor::Describe(const Image& image, std::span<float> out) const {
  if (image.shape == input_) {
    Compute(image, out);
  } else {
    Compute(Resample(image, input_), out);
  }
}

nlohmann::json FixedSizeExtractor::SaveAs(const char* kind) const {
  return {{"kind", kind}, {"width", input_.width}, {"height", input_.height}, {"channels", input_.channels}};
}

}  // namespace fewsight
