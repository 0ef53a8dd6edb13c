// Which things recur among items that have no labels.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/learn/topics/scorer.h"
#include "fewsight/math/similarity_traits.h"

namespace fewsight {

struct TopicOptions {
  std::optional<Index> topics;  // By default as many as there are; 10 for the paper's method.
  std::optional<Index>
      words;  // In a topic's component, of each kind. By default 300; 50 for the paper's method.
  std::vector<WordTraits> traits;  // For each kind of word; empty for the usual ones.
  // If these are known, similarity needs no comparison with the rest of the collection.
  std::optional<CosineThresholds> cosines;
  bool one_scene = false;  // Whether most items are known to overlap.
  std::uint64_t seed = 0;
};

struct Topics {
  TopicScorer model;  // Larger topics come first, but in the paper's method.
  TopicAnswers answers;
  std::vector<std::vector<Index>> near_copies;
  bool one_subject = false;   // The collection as a whole is the topic.
  std::vector<Channel> rows;  // As the model prepared them.
};

// Counts must not be negative.
Topics FindTopics(TopicData data, const TopicOptions& options, Progress& progress);

}  // namespace fewsight
