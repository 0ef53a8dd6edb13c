// MIMLCA as published (Law, Yu, Urtasun, Zemel and Xing, 2017).
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/learn/bags/tagger.h"

namespace fewsight {

struct MimlcaOptions {
  Kernel kernel = Kernel::kLinear;
  // Without it, a new row gets the tag of the nearest centre m under the metric. With it, the tag c with the
  // largest (L'x)_c - alpha |L'm_c|^2.
  std::optional<float> alpha;
  std::uint64_t seed = 0;
};

// In each bag, as many rows get a tag as it has rows or tags, whichever are fewer. At least one must.
Tagged FitMimlca(MatrixView features, const Bags& bags, const MimlcaOptions& options, Progress& progress);

// MLCA (Law et al., 2016), which is its last step, for rows whose classes are known. Those of kNoTag are left
// out.
Tagger FitMlca(MatrixView features, std::span<const int> classes, int class_count,
               const MimlcaOptions& options, Progress& progress);

}  // namespace fewsight
