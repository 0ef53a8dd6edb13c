#include "fewsight/learn/propagation/pool.h"

#include "fewsight/base/error.h"

namespace fewsight {

namespace {

// Orders the pool's points, which are those of `rows`, and gives them their graph.
void Connect(Pool& pool, std::span<const Index> rows, Index row_count, Random& random, Progress& progress) {
  const Cells cells = SplitIntoCells(pool.points, random);
  pool.points = Gather(pool.points, cells.order);
  pool.node_of_row.resize(row_count);
  for (Index node = 0; node < pool.size(); ++node) {
    pool.row_of_node.push_back(rows[cells.order[node]]);
    pool.node_of_row[pool.row_of_node.back()] = node;
  }
  pool.graph = Graph(NeighboursInCells(pool.points, cells.starts, Graph::kNeighbours, progress));
}

}  // namespace

Pool BuildPool(MatrixView features, std::uint64_t seed, Progress& progress) {
  progress.Begin("Learning what is alike", 0);
  const UniqueRows unique = FindUniqueRows(features);
  if (unique.firsts.size() < 2) {
    throw InputError(
        "There is nothing to tell apart: no two of the {} items differ in their features. Check INPUT.",
        features.rows());
  }
  Random random(seed);
  Pool pool{.embedding = LearnEmbedding(features, unique.firsts, Whitening::kByNeighbours, random),
            .seed = seed};
  progress.ThrowIfCancelled();
  pool.points = pool.embedding.Embed(features, unique.firsts);
  progress.ThrowIfCancelled();
  Connect(pool, unique.firsts, features.rows(), random, progress);
  for (Index row = 0; row < features.rows(); ++row)
    pool.node_of_row[row] = pool.node_of_row[unique.firsts[unique.position[row]]];
  return pool;
}

Pool SamplePool(const Pool& pool, Index count, std::span<const Index> kept, Progress& progress) {
  Random random(pool.seed);
  std::vector<Index> nodes = random.Sample(pool.size(), count);
  nodes.insert(nodes.end(), kept.begin(), kept.end());
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  Pool sample{.points = Gather(pool.points, nodes), .seed = pool.seed};
  Connect(sample, nodes, pool.size(), random, progress);
  return sample;
}

}  // namespace fewsight
