// fewsight classify
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/learn/signed/paper.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct ClassifyOptions {
  Source input;
  std::vector<Path> labels;
  FeatureOptions features;
  Method method = Method::kDefault;
  std::optional<Index> sparse;  // Signed features a class.
  PaperOptions paper;           // Its k is `sparse`.
  Path signs;  // For the paper's method: a table of signs, in the place of labels or beside them.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

Run Classify(const ClassifyOptions& options, Progress& progress);

}  // namespace fewsight
