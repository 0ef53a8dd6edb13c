// fewsight tag
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct TagJobOptions {
  Source input;  // Photos have the regions "faces" by default.
  Path tags;     // A table, or "embedded".
  Path names;    // The only tags to look for, one a line.
  Path bags;     // id,bag
  std::vector<Path> labels;
  FeatureOptions features;
  Method method = Method::kDefault;
  std::optional<Kernel> kernel;
  std::optional<float> alpha;  // See MimlcaOptions.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

Run Tag(const TagJobOptions& given, Progress& progress);

// For apply. The columns of a matrix are in the model's order.
Run ApplyTagger(const Model& model, Collection collection, const Source& source, const Path& bags,
                std::optional<float> min_confidence, Progress& progress);

}  // namespace fewsight
