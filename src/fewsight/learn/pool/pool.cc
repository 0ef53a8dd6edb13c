#include "fewsight/learn/pool/pool.h"

#include "fewsight/base/error.h"

namespace fewsight {

Pool BuildPool(MatrixView features, std::uint64_t seed, Progress& progress) {
  progress.Begin("Learning what is alike", 0);
  const UniqueRows unique = FindUniqueRows(features);
  if (unique.firsts.size() < 2) {
    throw InputError("There is nothing to tell apart: no two of the {} items differ in their features. Check INPUT.",
                     features.rows());
  }
  Random random(seed);
  Pool pool{.embedding = LearnEmbedding(features, unique.firsts, random), .seed = seed};
  progress.ThrowIfCancelled();
  pool.points = pool.embedding.Embed(features, unique.firsts);
  progress.ThrowIfCancelled();

  const Cells cells = SplitIntoCells(pool.points, random);
  pool.points = Gather(pool.points, cells.order);
  std::vector<Index> node_of_unique(pool.size());
  for (Index node = 0; node < pool.size(); ++node) {
    node_of_unique[cells.order[node]] = node;
    pool.row_of_node.push_back(unique.firsts[cells.order[node]]);
  }
  for (const Index position : unique.position) pool.node_of_row.push_back(node_of_unique[position]);
  pool.graph = Graph(NeighboursInCells(pool.points, cells.starts, Graph::kNeighbours, progress));
  return pool;
}

}  // namespace fewsight
