// Communities of a graph by the two-level map equation (Rosvall and Bergstrom, 2008), with Louvain's moves.
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/random.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

// `graph` is symmetric, with weights above 0. Communities are numbered in the order of their first nodes.
std::vector<int> FindCommunities(const SparseMatrix& graph, Random& random);

// The graph between `count` groups of nodes. What lies within a group is on the diagonal.
SparseMatrix Contract(const SparseMatrix& graph, std::span<const int> groups, Index count);

// Numbers the groups from 0 in the order of their first members, and returns their count. -1 stays.
Index Renumber(std::span<int> groups);

// The members of each group, in their order. Those of group -1 are left out.
std::vector<std::vector<Index>> ListMembers(std::span<const int> groups);

// The connected parts of a graph that is given edge by edge.
class DisjointSets {
 public:
  explicit DisjointSets(Index nodes);
  void Join(Index a, Index b);
  std::vector<int> Numbers();  // As Renumber gives them.

 private:
  int Root(int node);
  std::vector<int> parents_;
};

}  // namespace fewsight
