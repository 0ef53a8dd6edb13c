#include "fewsight/math/communities.h"

#include <cmath>
#include <numeric>

namespace fewsight {
namespace {

double PLogP(double p) { return p > 1e-15 ? p * std::log(p) : 0; }

// A node or a community, in shares of a random walk's steps.
struct Flow {
  double visits = 0;
  double exits = 0;
  double cost = PLogP(exits + visits) - 2 * PLogP(exits);
};

// Moves single nodes to the neighbouring community that shortens the walk's description most.
std::vector<int> MoveNodes(const SparseMatrix& graph, Random& random) {
  constexpr int kMaxSweeps = 30;
  constexpr Index kSettled = 1000;  // Nodes for each one that still moves.
  const Index n = graph.rows();
  const double total = std::max(1e-30, std::reduce(graph.values.begin(), graph.values.end(), 0.0));
  std::vector<Flow> nodes(n);
  double all_exits = 0;
  for (Index i = 0; i < n; ++i) {
    double visits = 0;
    double exits = 0;
    graph.ForEachIn(i, [&](Index j, float weight) {
      visits += weight / total;
      if (j != i) exits += weight / total;
    });
    nodes[i] = {visits, exits};
    all_exits += exits;
  }
  std::vector<Flow> communities = nodes;
  std::vector<int> groups(n);
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<double> links(n);
  std::vector<bool> stirred(n, true);  // Whether a neighbour has moved since the node was tried.
  const std::vector<Index> order = random.Sample(n, n);
  for (Index sweep = 0, moved = n; sweep < kMaxSweeps && moved > n / kSettled; ++sweep) {
    moved = 0;
    for (const Index i : order) {
      if (!stirred[i]) continue;
      stirred[i] = false;
      graph.ForEachIn(i, [&](Index j, float weight) { links[groups[j]] += j != i ? weight / total : 0; });
      const int from = groups[i];
      const Flow& old = communities[from];
      const Flow left = {old.visits - nodes[i].visits,
                         old.exits - nodes[i].exits + 2 * std::exchange(links[from], 0)};
      const double whole = PLogP(all_exits);
      const double slope = 1 + std::log(std::max(all_exits, 1e-15));
      double best = -1e-12;
      Flow joined;
      for (const Index j : graph.ColumnsOf(i)) {
        const double link = std::exchange(links[groups[j]], 0);
        if (link == 0) continue;
        const Flow& other = communities[groups[j]];
        const Flow trial = {other.visits + nodes[i].visits, other.exits + nodes[i].exits - 2 * link};
        const double within = left.cost - old.cost + trial.cost - other.cost;
        const double more_exits = left.exits - old.exits + trial.exits - other.exits;
        if (within + slope * more_exits >= best) continue;  // PLogP lies above its tangent.
        const double change = within + PLogP(all_exits + more_exits) - whole;
        if (change < best) std::tie(best, joined, groups[i]) = std::tuple(change, trial, groups[j]);
      }
      if (groups[i] == from) continue;
      all_exits += left.exits - old.exits + joined.exits - communities[groups[i]].exits;
      ++moved;
      communities[from] = left;
      communities[groups[i]] = joined;
      for (const Index j : graph.ColumnsOf(i)) stirred[j] = true;
    }
  }
  return groups;
}

}  // namespace

std::vector<int> FindCommunities(const SparseMatrix& graph, Random& random) {
  std::vector<int> groups = MoveNodes(graph, random);
  const Index count = Renumber(groups);
  if (count == graph.rows()) return groups;
  const std::vector<int> above = FindCommunities(Contract(graph, groups, count), random);
  for (int& group : groups) group = above[group];
  return groups;
}

SparseMatrix Contract(const SparseMatrix& graph, std::span<const int> groups, Index count) {
  std::vector<SparseEntry> entries;
  entries.reserve(graph.entries());
  for (Index i = 0; i < graph.rows(); ++i) {
    float within = 0;
    graph.ForEachIn(i, [&](Index j, float weight) {
      if (groups[j] == groups[i]) {
        within += weight;
      } else {
        entries.push_back({groups[i], groups[j], weight});
      }
    });
    entries.push_back({groups[i], groups[i], within});
  }
  return FromEntries(count, count, entries);
}

Index Renumber(std::span<int> groups) {
  std::vector<int> numbers(groups.empty() ? 0 : std::ranges::max(groups) + 1, -1);
  int count = 0;
  for (int& group : groups) {
    if (group < 0) continue;
    if (numbers[group] < 0) numbers[group] = count++;
    group = numbers[group];
  }
  return count;
}

std::vector<std::vector<Index>> ListMembers(std::span<const int> groups) {
  std::vector<std::vector<Index>> members(groups.empty() ? 0 : std::ranges::max(groups) + 1);
  for (Index i = 0; i < std::ssize(groups); ++i) {
    if (groups[i] >= 0) members[groups[i]].push_back(i);
  }
  return members;
}

DisjointSets::DisjointSets(Index nodes) : parents_(nodes) { std::iota(parents_.begin(), parents_.end(), 0); }

int DisjointSets::Root(int node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

void DisjointSets::Join(Index a, Index b) {
  const int root = Root(static_cast<int>(b));
  parents_[Root(static_cast<int>(a))] = root;
}

std::vector<int> DisjointSets::Numbers() {
  std::vector<int> numbers(parents_.size());
  for (int node = 0; node < std::ssize(numbers); ++node) numbers[node] = Root(node);
  Renumber(numbers);
  return numbers;
}

}  // namespace fewsight
