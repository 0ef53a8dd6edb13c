#include "fewsight/learn/propagation/suggest.h"

#include <cmath>
#include <numeric>

#include "fewsight/learn/propagation/propagate.h"
#include "fewsight/math/kmeans.h"

namespace fewsight {
namespace {

// Unit rows whose cosine says how well two nodes are connected: noise, diffused over the graph.
Matrix Connections(const Pool& pool, Random& random, Progress& progress) {
  constexpr Index kPanels = 6;
  const std::span degrees = pool.graph.degrees();
  const double volume = std::reduce(degrees.begin(), degrees.end(), 0.0);
  Matrix connections(pool.size(), kPanels * kPanelWidth);
  progress.Begin("Finding regions", kPanels);
  for (Index col = 0; col < connections.cols(); col += kPanelWidth) {
    Matrix noise = Matrix::Uninitialised(pool.size(), kPanelWidth);
    std::array<double, kPanelWidth> sums{};
    for (Index i = 0; i < pool.size(); ++i) {
      const std::uint64_t bits = random.Bits();
      for (Index j = 0; j < kPanelWidth; ++j)
        sums[j] += noise(i, j) = (static_cast<float>(bits >> (4 * j) & 15) - 7.5F) * std::sqrt(degrees[i]);
    }
    ForEachRow(noise, [&](Index i) {
      for (Index j = 0; j < kPanelWidth; ++j)
        noise(i, j) -= static_cast<float>(sums[j] * degrees[i] / volume);
    });
    AddScaled(connections.Cols(col, col + kPanelWidth), 1,
              pool.graph.Potential(std::move(noise), /*leak=*/2e-2F, /*tolerance=*/5e-2F, progress));
    progress.Advance();
  }
  NormaliseRows(connections);
  return connections;
}

Matrix FindRegions(MatrixView points, std::span<const float> need, MatrixView covered, Index count,
                   Random& random, Progress& progress) {
  const int starts = count <= 200 ? 3 : 1;
  const std::vector<Index> chosen = random.Sample(points.rows(), std::max<Index>(8000, 10 * count));
  const Matrix sample = Gather(points, chosen);
  std::vector<float> weights;
  for (const Index i : chosen) weights.push_back(need[i]);
  KMeans best{.fit = -HUGE_VAL};
  progress.Begin("Choosing", starts);
  for (int start = 0; start < starts; ++start) {
    KMeans regions = FitKMeans(
        sample,
        {.clusters = count, .trials = starts > 1 ? 5 : 1, .steps = 15, .weights = weights, .fixed = covered},
        random);
    if (regions.fit > best.fit) best = std::move(regions);
    progress.Advance();
  }
  return std::move(best.centres);
}

// Nodes of `pool`. `need` says how much each one needs a label, and is 0 for the labelled ones.
std::vector<Index> ChooseNodes(const Pool& pool, std::span<const Index> labelled, std::span<const float> need,
                               Index count, Progress& progress) {
  count = std::min(count, pool.size() - std::ranges::count(need, 0));
  if (count == 0) return {};

  Random random(pool.seed);
  const Matrix points = Connections(pool, random, progress);
  const Matrix covered = Gather(points, labelled);
  const Assignment region =
      AssignToNearest(points, FindRegions(points, need, covered, count, random, progress));
  const std::vector<float> cover =
      covered.empty() ? std::vector<float>(pool.size(), -1) : AssignToNearest(points, covered).cosine;

  std::vector<float> merit(pool.size());
  std::vector<float> worth(count);
  std::vector<Index> best(count, -1);
  for (Index i = 0; i < pool.size(); ++i) {
    if (need[i] == 0) continue;
    const int r = region.centre[i];
    merit[i] = std::max(region.cosine[i], 1e-3F) * std::pow(pool.graph.degrees()[i] * need[i], 0.2F);
    worth[r] += need[i] * std::max(0.0F, region.cosine[i] - cover[i]);
    if (best[r] < 0 || merit[i] > merit[best[r]]) best[r] = i;
  }
  std::vector<Index> nodes;
  const auto take = [&](Index node) {
    nodes.push_back(node);
    merit[node] = 0;
  };
  for (const Index r : Largest(worth, count)) {
    if (best[r] >= 0) take(best[r]);
  }
  for (const Index node : Largest(merit, count - std::ssize(nodes)))
    take(node);  // In place of empty regions.
  return nodes;
}

}  // namespace

std::vector<Index> Suggest(const Pool& pool, const Examples& examples, Index count, Progress& progress) {
  std::vector<float> doubt(pool.node_of_row.size(), 1);
  if (examples.class_count >= 2) {
    doubt = Propagate(pool, examples, progress).predictions.confidence;
    for (float& value : doubt) value = 1 - value;
  }
  // On a finer graph than this, noise spreads too little for regions as large as the labels must cover.
  const Index size = std::max(std::clamp<Index>(200 * (count + examples.size()), 8000, 50000), 10 * count);
  const Examples nodes = pool.ToNodes(examples);
  const Pool sample = SamplePool(pool, size, nodes.rows, progress);
  const std::vector<Index> labelled = sample.ToNodes(nodes).rows;
  const auto row_of = [&](Index node) { return pool.row_of_node[sample.row_of_node[node]]; };

  std::vector<float> need(sample.size());
  for (Index node = 0; node < sample.size(); ++node) need[node] = 0.1F + doubt[row_of(node)];
  for (const Index node : labelled) need[node] = 0;
  std::vector<Index> rows = ChooseNodes(sample, labelled, need, count, progress);
  std::ranges::transform(rows, rows.begin(), row_of);
  return rows;
}

}  // namespace fewsight
