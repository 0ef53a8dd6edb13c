#include "fewsight/learn/bags/fit.h"

#include "fewsight/base/error.h"
#include "fewsight/learn/bags/mimlca.h"
#include "fewsight/learn/bags/tags.h"

namespace fewsight {

void TaggerOptions::Check() const {
  if (alpha && !paper) throw InputError("--alpha belongs to the published method. Add --method paper.");
  if (kernel && kernel != Kernel::kLinear && kernel != (paper ? Kernel::kChiSquare : Kernel::kMatern))
    throw InputError("--kernel takes linear or matern, and with --method paper linear or chi2.");
}

Tagged FitTagger(MatrixView features, const Bags& bags, const TaggerOptions& options, Progress& progress) {
  options.Check();
  if (!options.paper) return LearnTags(features, bags, {options.kernel, options.seed}, progress);
  for (Index i = 0; options.kernel == Kernel::kChiSquare && i < features.rows(); ++i) {
    if (std::ranges::min(features.row(i)) < 0)
      throw InputError("--kernel chi2 is for histograms, and some features are negative. Leave it out.");
  }
  return FitMimlca(features, bags, {options.kernel.value_or(Kernel::kLinear), options.alpha, options.seed},
                   progress);
}

}  // namespace fewsight
