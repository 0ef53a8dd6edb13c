// The model of topics: a component for each, and an item's interference with it.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/learn/propagation/embedding.h"
#include "fewsight/learn/topics/channel.h"

namespace fewsight {

// What is known of each item. Either may be absent.
struct TopicData {
  MatrixView vectors;
  std::vector<SparseMatrix> words;  // Counts, for each kind of word.

  Index rows() const { return words.empty() ? vectors.rows() : words[0].rows(); }
};

struct Membership {
  int topic = 0;
  float interference = 0;  // 0 for the usual outsider, and 1 for the usual member.
};

// For each item, its topics, strongest first.
struct TopicAnswers {
  std::vector<std::vector<Membership>> topics;
  std::vector<float> confidence;  // Of the first topic, or of there being none.
};

struct TopicScorer {
  struct Part {
    std::vector<float> idf;   // Empty for the vectors.
    Channel components;       // A unit row for each topic.
    std::vector<float> gain;  // For each topic, on this part's interference.
  };

  bool paper = false;
  bool has_contrast = true;  // Not if it saw one subject only, and so cannot know what others look like.
  std::optional<Embedding> embedding;  // Without one, vectors are only scaled to length 1.
  std::vector<Part> parts;             // The vectors, if there are any, then each kind of word.
  std::vector<float> offset;           // For each topic.
  std::vector<float> threshold;        // Likewise: the interference from which an item shows it.

  Index topics() const { return std::ssize(offset); }
  Index features() const;  // Of the vectors; of the words, if there are no vectors.

  // The rows that the components apply to. It takes the counts' memory.
  std::vector<Channel> Prepare(TopicData data) const;

  TopicAnswers Place(std::span<const Channel> rows, Progress& progress) const;

  // Of one item with one topic, from the weighted sum over the parts, or from the probes of its rows.
  float FromSum(float sum, Index topic) const { return (paper ? std::abs(sum) : sum) + offset[topic]; }
  float Interference(std::span<const RowProbe> probes, Index topic) const;

  Matrix Interferences(std::span<const Channel> rows) const;  // items x topics.

  // Of the topics that `found` lists for an item, keeps those that it shows. A topic after the first must not
  // be explained by the earlier ones. With `keep_first`, the first is taken as given.
  void Decide(std::span<const RowProbe> probes, std::vector<Membership>& found, bool keep_first) const;

  // How clear it is that an item shows the topic, from 0 to 1; a half at the threshold.
  float Confidence(Membership membership) const;
};

// For each word, ln(items / those that have it), with `extra` more items that have none.
std::vector<float> InverseFrequencies(const SparseMatrix& counts, float extra);

}  // namespace fewsight
