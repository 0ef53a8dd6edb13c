// What a source of features knows about its own cosines, for the learners.
#pragma once

namespace fewsight {

// How topics treat one kind of word.
struct WordTraits {
  float weight = 1;        // Beside the other kinds, and the vectors.
  float min_noise = 0;     // See WeightedChannel.
  float near_copy = 0.9F;  // The cosine of two items' words from which they may be copies.
};

// For a network whose vectors of unrelated items have a cosine near 0, whatever the collection.
struct CosineThresholds {
  float unrelated = 0;    // Links between items fade from `related` to nothing here.
  float related = 0;      // A small group needs this median cosine.
  float one_subject = 0;  // From this median on, a whole collection may show one subject.
  float same_thing = 0;   // A group with this median is a topic, however few its items.
  float near_copy = 0;
};

}  // namespace fewsight
