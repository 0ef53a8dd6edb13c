// fewsight suggest
#pragma once

#include <cstdint>
#include <vector>

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct SuggestOptions {
  Source input;
  std::vector<TableSource> labels;  // So far.
  FeatureOptions features;
  Index count = 40;
  bool audit = false;  // A random sample instead, on which `score` estimates the accuracy.
  std::uint64_t seed = 0;
};

void VisitOptions(SuggestOptions& options, OptionVisitor& visitor);

// The results have empty labels, for a person to fill in.
Run Suggest(const SuggestOptions& given, Progress& progress);

}  // namespace fewsight
