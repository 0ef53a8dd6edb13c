// All that the default method learns from a collection before it sees a label. Build it once, and label it
// often.
#pragma once

#include <cstdint>
#include <vector>

#include "fewsight/learn/examples.h"
#include "fewsight/learn/propagation/embedding.h"
#include "fewsight/learn/propagation/graph.h"

namespace fewsight {

// Exact copies of a row are one node. Nodes are ordered so that neighbours are close in memory.
struct Pool {
  Embedding embedding;
  Matrix points;  // A unit row for each node.
  Graph graph;
  std::vector<Index> node_of_row;
  std::vector<Index> row_of_node;  // The first, if there are copies.
  std::uint64_t seed = 0;

  Index size() const { return points.rows(); }

  Examples ToNodes(Examples of_rows) const {
    for (Index& row : of_rows.rows) row = node_of_row[row];
    return of_rows;
  }

  template <class T>
  std::vector<T> ToRows(const std::vector<T>& of_nodes) const {
    std::vector<T> values;
    values.reserve(node_of_row.size());
    for (const Index node : node_of_row) values.push_back(of_nodes[node]);
    return values;
  }
};

// Throws an input error unless at least two rows differ.
Pool BuildPool(MatrixView features, std::uint64_t seed, Progress& progress);

// A smaller pool in the same space, with its own graph: `count` random nodes and those in `kept`. Its rows
// are the nodes of `pool`; those that are not in it have no valid node_of_row.
Pool SamplePool(const Pool& pool, Index count, std::span<const Index> kept, Progress& progress);

}  // namespace fewsight
