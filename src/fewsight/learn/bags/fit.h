// Learning tags by the default method or the paper's.
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/learn/bags/tagger.h"

namespace fewsight {

// See TagOptions and MimlcaOptions.
struct TaggerOptions {
  bool paper = false;
  std::optional<Kernel> kernel;
  std::optional<float> alpha;
  std::uint64_t seed = 0;

  void Check() const;  // That they go together.
};

Tagged FitTagger(MatrixView features, const Bags& bags, const TaggerOptions& options, Progress& progress);

}  // namespace fewsight
