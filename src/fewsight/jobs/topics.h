// fewsight topics
#pragma once

#include <cstdint>
#include <optional>

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct TopicsOptions {
  Source input;
  FeatureOptions features;
  Method method = Method::kDefault;
  std::optional<Index> topics;
  std::optional<Index> sparse;  // Words a topic.
  Path vocabulary;              // The names of a count matrix's columns, one a line.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

Run DiscoverTopics(const TopicsOptions& options, Progress& progress);

// For apply. The columns of a matrix are in the model's order.
Run PlaceInTopics(const Model& model, Collection collection, const Source& source, float min_confidence,
                  Progress& progress);

}  // namespace fewsight
