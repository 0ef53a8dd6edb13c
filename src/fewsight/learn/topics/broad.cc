#include "fewsight/learn/topics/broad.h"

#include "fewsight/learn/topics/components.h"
#include "fewsight/learn/topics/parameters.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// With the inverse frequencies of the sample alone, in which a rare word weighs less.
Channel Reweighed(Channel sample, const Channel& all) {
  const std::vector<float> before = InverseFrequencies(all.sparse, /*extra=*/1);
  const std::vector<float> after = InverseFrequencies(sample.sparse, /*extra=*/1);
  SparseMatrix& words = sample.sparse;
  for (Index e = 0; e < words.entries(); ++e)
    words.values[e] *= after[words.columns[e]] / before[words.columns[e]];
  for (Index i = 0; i < words.rows(); ++i) Normalise(words.ValuesOf(i));
  return sample;
}

// `labels` has each item's group so far, or -1.
std::vector<Group> NewGroupsOfSample(std::span<const WeightedChannel> channels, std::span<const int> labels,
                                     std::span<const Index> sample, Random& random, Progress& progress) {
  std::vector<Channel> rows;
  for (const WeightedChannel& channel : channels) rows.push_back(Gather(*channel.rows, sample));
  std::vector<WeightedChannel> sampled(channels.begin(), channels.end());
  std::vector<Channel> reweighed(rows.size());
  std::vector<float> weights;
  for (std::size_t c = 0; c < rows.size(); ++c) {
    reweighed[c] = Reweighed(rows[c], *channels[c].rows);
    sampled[c].rows = &reweighed[c];
    weights.push_back(sampled[c].weight);
  }
  std::vector<Group> groups = FindGroups(BuildSimilarityGraph(sampled, random, progress), random, progress);
  std::erase_if(groups, [&](const Group& group) {
    const Index known = std::ranges::count_if(group.members, [&](Index i) { return labels[sample[i]] >= 0; });
    return !group.significant || 2 * known > std::ssize(group.members);
  });
  if (groups.empty()) return {};

  TopicScorer scorer;
  scorer.parts.resize(rows.size());
  FitComponents(rows, weights, groups, kMembership.words, random, scorer);
  std::vector<Index> loose;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] < 0) loose.push_back(i);
  }
  for (std::size_t c = 0; c < rows.size(); ++c) rows[c] = Gather(*channels[c].rows, loose);
  const TopicAnswers placed = scorer.Place(rows, progress);
  for (Group& group : groups) group.members.clear();
  for (std::size_t i = 0; i < loose.size(); ++i) {
    if (!placed.topics[i].empty()) groups[placed.topics[i][0].topic].members.push_back(loose[i]);
  }
  std::erase_if(groups, [](const Group& group) { return std::ssize(group.members) < kBroad.min_members; });
  return groups;
}

}  // namespace

void AddBroadGroups(std::span<const WeightedChannel> channels, std::uint64_t seed, std::vector<Group>& groups,
                    Progress& progress) {
  const Index n = channels[0].rows->rows();
  Random random(seed);
  for (Index size = std::min(n / kBroad.thinning, kBroad.largest_sample); size >= kBroad.smallest_sample;
       size /= kBroad.thinning) {
    const std::vector<int> labels = LabelsOf(groups, n);
    if (std::ranges::count(labels, -1) < kBroad.min_members) return;
    std::ranges::move(NewGroupsOfSample(channels, labels, random.Sample(n, size), random, progress),
                      std::back_inserter(groups));
  }
}

}  // namespace fewsight
