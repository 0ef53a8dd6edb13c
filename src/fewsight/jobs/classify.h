// fewsight classify
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/learn/propagation/pool.h"
#include "fewsight/learn/signed/paper.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct ClassifyOptions {
  Source input;
  std::vector<TableSource> labels;
  FeatureOptions features;
  Method method = Method::kDefault;
  std::optional<Index> sparse;  // Signed features a class.
  PaperOptions paper;           // Its k is `sparse`.
  TableSource signs;  // For the paper's method: a table of signs, in the place of labels or beside them.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

void VisitOptions(ClassifyOptions& options, OptionVisitor& visitor);

Run Classify(const ClassifyOptions& given, Progress& progress);

// Again, on items that were loaded with the same options, and their pool.
Run Classify(const ClassifyOptions& options, const Items& items, const Pool& pool, Progress& progress);

}  // namespace fewsight
