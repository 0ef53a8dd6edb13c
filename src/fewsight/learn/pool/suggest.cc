#include "fewsight/learn/pool/suggest.h"

#include <cmath>
#include <numeric>

#include "fewsight/learn/pool/propagate.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/learn/tune.h"

namespace fewsight {
namespace {

// Unit rows whose cosine says how well two nodes are connected: noise, diffused over the graph.
Matrix Connections(const Pool& pool, Index labels, Random& random, Progress& progress) {
  constexpr Index kPanels = 6;
  const std::span degrees = pool.graph.degrees();
  const double volume = std::reduce(degrees.begin(), degrees.end(), 0.0);
  const float leak = Tune("sleak", 2e-2F) * std::pow(std::max(1.0F, static_cast<float>(labels) / 40), Tune("spow", 0));
  Matrix connections(pool.size(), kPanels * kPanelWidth);
  progress.Begin("Finding regions", kPanels);
  for (Index col = 0; col < connections.cols(); col += kPanelWidth) {
    Matrix noise = Matrix::Uninitialised(pool.size(), kPanelWidth);
    std::array<double, kPanelWidth> sums{};
    for (Index i = 0; i < pool.size(); ++i) {
      const std::uint64_t bits = random.Bits();
      for (Index j = 0; j < kPanelWidth; ++j) sums[j] += noise(i, j) = (static_cast<float>(bits >> (4 * j) & 15) - 7.5F) * std::sqrt(degrees[i]);
    }
    ForEachRow(noise, [&](Index i) {
      for (Index j = 0; j < kPanelWidth; ++j) noise(i, j) -= static_cast<float>(sums[j] * degrees[i] / volume);
    });
    AddScaled(connections.Cols(col, col + kPanelWidth), 1, pool.graph.Potential(std::move(noise), leak, Tune("stol", 1e-2F), progress));
    progress.Advance();
  }
  NormaliseRows(connections);
  return connections;
}

// How much each node needs a label.
std::vector<float> Need(const Pool& pool, const Examples& examples, Progress& progress) {
  if (examples.class_count < 2) return std::vector<float>(pool.size(), 1);
  const std::vector<float> confidence = Propagate(pool, examples, progress).predictions.confidence;
  std::vector<float> need;
  for (const Index row : pool.row_of_node) need.push_back(Tune("need", 0.1F) + 1 - confidence[row]);
  return need;
}

Matrix FindRegions(MatrixView points, std::span<const float> need, MatrixView covered, Index count, Random& random, Progress& progress) {
  const int starts = count <= 200 ? Tune("starts", 3) : 1;
  const std::vector<Index> chosen = random.Sample(points.rows(), std::max<Index>(8000, 10 * count));
  const Matrix sample = Gather(points, chosen);
  std::vector<float> weights;
  for (const Index i : chosen) weights.push_back(need[i]);
  KMeans best{.fit = -HUGE_VAL};
  progress.Begin("Choosing", starts);
  for (int start = 0; start < starts; ++start) {
    KMeans regions = FitKMeans(sample, {.clusters = count, .trials = starts > 1 ? 5 : 1, .steps = 15, .weights = weights, .fixed = covered}, random);
    if (regions.fit > best.fit) best = std::move(regions);
    progress.Advance();
  }
  return std::move(best.centres);
}

}  // namespace

std::vector<Index> Suggest(const Pool& pool, const Examples& examples, Index count, Progress& progress) {
  const std::vector<Index> labelled = pool.ToNodes(examples).rows;
  std::vector<float> need = Need(pool, examples, progress);
  for (const Index node : labelled) need[node] = 0;
  count = std::min(count, pool.size() - std::ranges::count(need, 0));
  if (count == 0) return {};

  Random random(pool.seed);
  const Matrix points = Connections(pool, count + examples.size(), random, progress);
  const Matrix covered = Gather(points, labelled);
  const Assignment region = AssignToNearest(points, FindRegions(points, need, covered, count, random, progress));
  const std::vector<float> cover = covered.empty() ? std::vector<float>(pool.size(), -1) : AssignToNearest(points, covered).cosine;

  std::vector<float> merit(pool.size());
  std::vector<float> worth(count);
  std::vector<Index> best(count, -1);
  const float dp = Tune("dp", 0.2F), np = Tune("np", 0.2F);
  for (Index i = 0; i < pool.size(); ++i) {
    if (need[i] == 0) continue;
    const int r = region.centre[i];
    merit[i] = std::max(region.cosine[i], 1e-3F) * std::pow(pool.graph.degrees()[i], dp) * std::pow(need[i], np);
    worth[r] += need[i] * std::max(0.0F, region.cosine[i] - cover[i]);
    if (best[r] < 0 || merit[i] > merit[best[r]]) best[r] = i;
  }
  std::vector<Index> rows;
  const auto take = [&](Index node) {
    rows.push_back(pool.row_of_node[node]);
    merit[node] = 0;
  };
  for (const Index r : Largest(worth, count)) {
    if (best[r] >= 0) take(best[r]);
  }
  for (const Index node : Largest(merit, count - std::ssize(rows))) take(node);  // In place of empty regions.
  return rows;
}

}  // namespace fewsight
