// The tuned constants of topics. A link's strength is in units of noise. A group's leak is the share of its
// strong links that leave it.
#pragma once

#include "fewsight/base/index.h"

namespace fewsight {

// Lower values give fewer and broader topics, unless a comment says otherwise.
struct GroupingParameters {
  float link_floor = 0.3F;         // A link counts by how far it passes this share of the usual item's scale,
  float own_link_floor = 0.25F;    // and of its ends' own.
  float leaky = 0.15F;             // A part that leaks more joins a neighbour
  float similar_if_leaky = 0.35F;  // whose similarity is this share of that within the two;
  float tight = 0.07F;             // and one that leaks more than this,
  float similar_if_tight = 0.5F;   // at this share.
  float inside = 0.33F;      // A part also joins a larger one at this share of the similarity within that,
  float larger = 3;          // if that is this many times as large,
  float min_cloud = 12;      // has this many items,
  float drawn = 0.25F;       // and takes this share of the links that leave the part.
  float min_pull = 0.3F;     // Of the usual member's two best links. Higher leaves more items in no topic.
  float sealed = 0.06F;      // So little leaks only from a real group, however weak its links.
  float significant = 0.4F;  // A group's lead over chance. Lower finds weaker topics, and some in noise.
  float sure = 1.5F;         // The lead that it needs where most items belong nowhere.
  float smoothed =
      0.3F;  // With --topics, the graph's say beside an item's own. Higher drags items over borders.
};
inline constexpr GroupingParameters kGrouping;

// Samples in which broad topics are sought, each smaller than the last.
struct BroadParameters {
  Index largest_sample = 8100;  // Larger ones tell more topics apart, and take longer.
  Index thinning = 3;
  Index smallest_sample = 300;
  Index min_members = 300;  // In the whole collection. Smaller topics do not drown in it.
};
inline constexpr BroadParameters kBroad;

// A collection whose items are all alike is one topic, unless it falls into groups that leak little.
struct OneSubjectParameters {
  Index large = 200;            // From this many items on, one topic would tell a person little,
  float leak_if_large = 0.2F;   // so leakier groups count.
  float leak = 0.08F;           // Higher divides a subject more often.
  float min_like_dense = 0.3F;  // Of the usual similarity to the rest, for an item to belong.
  float min_like_words = 0.5F;  // Higher leaves more out.
};
inline constexpr OneSubjectParameters kOneSubject;

// Which topics an item shows. Higher thresholds make purer topics with fewer members.
struct MembershipParameters {
  Index words = 300;              // In a component. Fewer are easier to read, and recognise less.
  float noise_multiple = 4;       // A threshold is this far above the outsiders,
  float of_weak_members = 0.65F;  // or this share of what its weaker members reach,
  float min_threshold = 0.45F;    // but from this
  float max_threshold = 0.9F;     // to this.
  float min_second = 0.6F;        // The interference of a topic after the first.
  Index max_topics = 4;           // Of one item.
  float clear = 0.85F;       // The confidence with which an item that is in no group gets a topic after all.
  float near_copy = 0.995F;  // The cosine of vectors about which nothing else is known.
};
inline constexpr MembershipParameters kMembership;

}  // namespace fewsight
