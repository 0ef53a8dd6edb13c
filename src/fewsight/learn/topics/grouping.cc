#include "fewsight/learn/topics/grouping.h"

#include <cmath>
#include <numeric>

#include "fewsight/learn/topics/parameters.h"
#include "fewsight/math/communities.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/quantile.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kSmallestGroup = 3;

// An item's second best link is its scale, so that one near copy does not make all others look weak.
std::vector<float> Scales(const SimilarityGraph& similarity) {
  std::vector<float> scales(similarity.strength.rows());
  for (Index i = 0; i < std::ssize(scales); ++i) scales[i] = std::max(1.0F, similarity.strength(i, 1));
  return scales;
}

// Symmetric. weigh(strength, scale) gives a link's weight, where the scale is that of both its ends.
template <class Weigh>
SparseMatrix LinkGraph(const SimilarityGraph& similarity, const Weigh& weigh) {
  const std::vector<float> scales = Scales(similarity);
  std::vector<SparseEntry> entries;
  entries.reserve(2 * similarity.strength.values().size());
  for (std::int32_t i = 0; i < std::ssize(scales); ++i) {
    for (Index k = 0; k < similarity.nearest.cols(); ++k) {
      const std::int32_t j = similarity.nearest(i, k);
      const float weight = weigh(similarity.strength(i, k), std::sqrt(scales[i] * scales[j]));
      if (weight <= 0) continue;
      entries.push_back({i, j, weight});
      if (Find(similarity.nearest.row(j), i) < 0) entries.push_back({j, i, weight});
    }
  }
  return FromEntries(std::ssize(scales), std::ssize(scales), entries);
}

// Only links that are nearly as strong as the best of both ends weigh much.
SparseMatrix StrongLinks(const SimilarityGraph& similarity) {
  return LinkGraph(similarity, [](float strength, float scale) {
    const float share = std::clamp(strength / scale, 0.0F, 1.0F);
    const float cube = share * share * share;
    return cube * cube;
  });
}

// Communities, as they are joined.
struct Clusters {
  SparseMatrix links;
  Matrix sums;  // Of their members' sketches.
  std::vector<float> sizes;

  Index size() const { return std::ssize(sizes); }

  Clusters Joined(std::span<const int> groups, Index count) const {
    Clusters out{Contract(links, groups, count), Matrix(count, sums.cols()), std::vector<float>(count)};
    for (Index i = 0; i < size(); ++i) {
      Axpy(1, sums.row(i), out.sums.row(groups[i]));
      out.sizes[groups[i]] += sizes[i];
    }
    return out;
  }

  float Leak(Index a) const {
    float outside = 0;
    float all = 1e-9F;
    links.ForEachIn(a, [&](Index b, float weight) {
      outside += b != a ? weight : 0;
      all += weight;
    });
    return outside / all;
  }

  // The mean cosine between different members.
  float Within(Index a) const {
    return std::max(0.02F, (Dot(sums.row(a), sums.row(a)) - sizes[a]) / (sizes[a] * (sizes[a] - 1)));
  }
  float Between(Index a, Index b) const { return Dot(sums.row(a), sums.row(b)) / (sizes[a] * sizes[b]); }
};

// The map equation cuts a broad category into its poses and kinds. Such a part leaks, or lies inside a larger
// one's cloud; a particular object does neither. Each round joins those to their most similar neighbour, most
// similar pairs first.
std::vector<int> JoinParts(const Clusters& clusters) {
  // The similarity is a share of that within the two. The less a part leaks, the more it must have.
  const auto runs_into = [](float leak, float similarity) {
    return (leak > kGrouping.leaky && similarity > kGrouping.similar_if_leaky) ||
           (leak > kGrouping.tight && similarity > kGrouping.similar_if_tight);
  };
  struct Wish {
    float similarity = 0;
    int from = 0;
    int to = -1;
  };
  std::vector<float> within(clusters.size());
  for (Index a = 0; a < clusters.size(); ++a) within[a] = clusters.sizes[a] > 1 ? clusters.Within(a) : 1;
  std::vector<Wish> wishes(clusters.size());
  ForEachRow(clusters.sums, [&](Index a) {
    const float leak =
        clusters.sizes[a] >= kSmallestGroup ? clusters.Leak(a) : 0;  // A pair has no scale of its own.
    float outside = 0;
    clusters.links.ForEachIn(a, [&](Index b, float weight) { outside += b != a ? weight : 0; });
    clusters.links.ForEachIn(a, [&](int b, float weight) {
      if (b == a || std::min(clusters.sizes[a], clusters.sizes[b]) < 2) return;
      const float between = clusters.Between(a, b);
      const float similarity = between / std::sqrt(within[a] * within[b]);
      const bool inside = kGrouping.larger * clusters.sizes[a] < clusters.sizes[b] &&
                          between > kGrouping.inside * within[b] && weight >= kGrouping.drawn * outside &&
                          clusters.sizes[b] >= kGrouping.min_cloud;
      if ((runs_into(leak, similarity) || inside) && similarity > wishes[a].similarity)
        wishes[a] = {similarity, static_cast<int>(a), b};
    });
  });
  std::ranges::stable_sort(wishes, std::greater(), &Wish::similarity);
  std::vector<int> groups(clusters.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<float> gained(clusters.size());
  for (const auto& [similarity, from, to] : wishes) {
    // A cluster takes in others only while they hardly change it.
    if (to < 0 || gained[from] > 0 || groups[to] != to || 4 * gained[to] > clusters.sizes[to]) continue;
    groups[from] = to;
    gained[to] += clusters.sizes[from];
  }
  return groups;
}

// About the strength of the second best link among n unrelated items. Few items tell their noise badly, so
// they get no discount.
float StrengthByChance(Index n) {
  return std::max(2.7F, std::sqrt(2 * std::log(static_cast<float>(n))) - 0.75F);
}

// Leaves out the members whose two best links into their group are weak beside the others'.
std::vector<Group> Trim(const SimilarityGraph& similarity, std::span<const int> labels,
                        const Clusters& clusters) {
  Matrix best(std::ssize(labels), 2);
  ForEachRow(similarity.strength, [&](Index i) {
    for (Index k = 0, found = 0; k < similarity.nearest.cols() && found < 2; ++k) {
      if (labels[similarity.nearest(i, k)] == labels[i])
        best(i, found++) = std::max(0.0F, similarity.strength(i, k));
    }
  });
  std::vector<Group> groups;
  std::vector<bool> doubtful;
  float covered = 0;
  for (std::vector<Index>& members : ListMembers(labels)) {
    const float leak = clusters.Leak(labels[members[0]]);
    const auto median = [&](const auto& of) {
      std::vector<float> values(members.size());
      std::ranges::transform(members, values.begin(), of);
      return Median(std::move(values));
    };
    const auto pull = [&](Index i) { return best(i, 0) + best(i, 1); };
    std::erase_if(members,
                  [&, min_pull = kGrouping.min_pull * median(pull)](Index i) { return pull(i) < min_pull; });
    const auto size = static_cast<float>(members.size());
    const float lead = median([&](Index i) { return best(i, 1); }) - StrengthByChance(best.rows()) - 6 / size;
    const bool sealed =
        leak < kGrouping.sealed && size >= 10 && size < 0.9F * static_cast<float>(best.rows());
    groups.push_back({std::move(members), leak, sealed || lead >= kGrouping.significant});
    doubtful.push_back(!sealed && lead < kGrouping.sure);
    covered += groups.back().significant ? size : 0;
  }
  // Where most items belong nowhere, a group that barely passes is probably one of many tries that had luck.
  for (std::size_t g = 0; covered < 0.5F * static_cast<float>(best.rows()) && g < groups.size(); ++g)
    groups[g].significant &= !doubtful[g];
  return groups;
}

Clusters Singles(const SimilarityGraph& similarity) {
  return {StrongLinks(similarity), similarity.sketch, std::vector<float>(similarity.sketch.rows(), 1)};
}

}  // namespace

std::vector<int> LabelsOf(std::span<const Group> groups, Index items) {
  std::vector<int> labels(items, -1);
  for (int g = 0; g < std::ssize(groups); ++g) {
    for (const Index i : groups[g].members) labels[i] = g;
  }
  return labels;
}

// A link counts by how far it passes a share of its ends' scale, and of the usual one. That errs towards
// small communities, which are then joined.
std::vector<Group> FindGroups(const SimilarityGraph& similarity, Random& random, const Progress& progress) {
  const float floor = kGrouping.link_floor * Median(Scales(similarity));
  const auto weigh = [&](float strength, float scale) {
    const float above = std::max(0.0F, strength - std::max(kGrouping.own_link_floor * scale, floor));
    return above * std::pow(std::min(above / scale, 1.0F), 0.6F) / std::sqrt(scale);
  };
  std::vector<int> labels;
  Clusters clusters;
  ParallelEach(2, [&](Index task) {
    if (task == 0) labels = FindCommunities(LinkGraph(similarity, weigh), random);
    if (task == 1) clusters = Singles(similarity);
  });
  clusters = clusters.Joined(labels, Renumber(labels));
  while (true) {
    progress.ThrowIfCancelled();
    std::vector<int> joined = JoinParts(clusters);
    const Index count = Renumber(joined);
    if (count == clusters.size()) break;
    clusters = clusters.Joined(joined, count);
    for (int& label : labels) label = joined[label];
  }
  std::vector<Group> groups = Trim(similarity, labels, clusters);
  std::erase_if(groups, [](const Group& group) { return std::ssize(group.members) < kSmallestGroup; });
  return groups;
}

// k-means after smoothing the sketch over the graph, which is close to spectral clustering.
std::vector<Group> DivideIntoGroups(const SimilarityGraph& similarity, Index count, Random& random,
                                    const Progress& progress) {
  constexpr int kSmoothings = 5;
  const Clusters singles = Singles(similarity);
  Matrix points = similarity.sketch;
  for (int i = 0; i < kSmoothings; ++i) {
    AddScaled(points, 1, Product(singles.links, points));
    NormaliseRows(points);
  }
  const Matrix sample = Gather(points, random.Sample(points.rows(), std::max<Index>(10'000, 20 * count)));
  const std::uint64_t seed = random.Bits();
  const std::vector<KMeans> runs =
      ParallelMap(std::clamp<Index>(200 / count, 1, 10), 1, [&](Index run, Index) {
        progress.ThrowIfCancelled();
        Random own(seed + run);
        return FitKMeans(sample, {.clusters = count, .trials = 6, .steps = 30}, own);
      });
  std::vector<int> labels =
      AssignToNearest(points, std::ranges::max_element(runs, {}, &KMeans::fit)->centres).centre;
  // Smoothing drags items at a border across it, so last each goes mostly by its own sketch.
  Scale(points, kGrouping.smoothed);
  AddScaled(points, 1, similarity.sketch);
  NormaliseRows(points);
  Matrix centres(count, points.cols());
  for (Index i = 0; i < points.rows(); ++i) Axpy(1, points.row(i), centres.row(labels[i]));
  NormaliseRows(centres);
  labels = AssignToNearest(points, centres).centre;
  const Index found = Renumber(labels);
  std::vector<Group> groups = Trim(similarity, labels, singles.Joined(labels, found));
  for (Group& group : groups) group.significant = true;
  return groups;
}

}  // namespace fewsight
