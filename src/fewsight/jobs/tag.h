// fewsight tag
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct TagJobOptions {
  Source input;       // Photos have the regions "faces" by default.
  TableSource tags;   // A table, or "embedded".
  TableSource names;  // The only tags to look for, one a line.
  TableSource bags;   // id,bag
  std::vector<TableSource> labels;
  FeatureOptions features;
  Method method = Method::kDefault;
  std::optional<Kernel> kernel;
  std::optional<float> alpha;  // See MimlcaOptions.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

void VisitOptions(TagJobOptions& options, OptionVisitor& visitor);

Run Tag(const TagJobOptions& options, Progress& progress);

// The items are loaded unless `kept` has them from a call with the same options.
Run Tag(TagJobOptions options, std::optional<Items>& kept, Progress& progress);

// For apply: fills in the results, the report and the ranked tags.
void ApplyTagger(const Model& model, Items& items, const TableSource& bags,
                 std::optional<float> min_confidence, Run& run, Progress& progress);

}  // namespace fewsight
