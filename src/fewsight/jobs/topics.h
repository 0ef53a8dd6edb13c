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
  TableSource vocabulary;       // The names of a count matrix's columns, one a line.
  float min_confidence = 0;
  std::uint64_t seed = 0;
};

void VisitOptions(TopicsOptions& options, OptionVisitor& visitor);

Run DiscoverTopics(const TopicsOptions& options, Progress& progress);

// For apply: fills in the results and the report.
void PlaceInTopics(const Model& model, Items& items, float min_confidence, Run& run, Progress& progress);

// Makes a matrix sparse. Throws if it has a negative value, naming `who_needs` counts.
void RequireCounts(Collection& collection, const char* who_needs);

}  // namespace fewsight
