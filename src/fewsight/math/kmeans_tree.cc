#include "fewsight/math/kmeans_tree.h"

#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

using Bytes = BasicMatrix<std::int8_t>;

constexpr Index kPointsPerCentre = 64;  // More hardly move it.
constexpr int kSteps = 4;

// Padded with zeros to whole vectors.
Matrix UnitColumns(BasicView<const std::int8_t> centres) {
  Matrix columns(centres.cols(), RoundUp(centres.rows(), 16));
  std::vector<float> row(centres.cols());
  for (Index c = 0; c < centres.rows(); ++c) {
    std::ranges::copy(centres.row(c), row.begin());
    Normalise(row);
    for (Index j = 0; j < centres.cols(); ++j) columns(j, c) = row[j];
  }
  return columns;
}

struct Branch {
  std::vector<const std::int8_t*> points;
  double words = 0;
};

struct Fork {
  Bytes centres;
  std::vector<Branch> branches;
};

Fork Split(const Branch& parent, Index width, Random random) {
  const Index count = std::ssize(parent.points);
  // The levels that are still to come branch equally.
  const double levels =
      std::ceil(std::log(std::max(parent.words, 2.0)) / std::log(KMeansTree::kBranches + 0.4));
  const Index wanted = std::min(count, std::lround(std::pow(parent.words, 1 / levels)));
  if (wanted < 2) return {};
  const std::vector<Index> chosen = random.Sample(count, kPointsPerCentre * wanted);
  Matrix sample = Matrix::Uninitialised(std::ssize(chosen), width);
  for (Index i = 0; i < sample.rows(); ++i) {
    Widen({parent.points[chosen[i]], std::size_t(width)}, sample.row(i));
    Normalise(sample.row(i));
  }
  const Matrix centres = FitKMeans(sample, {.clusters = wanted, .steps = kSteps}, random).centres;
  Fork fork{Bytes(wanted, width), std::vector<Branch>(wanted)};
  for (Index c = 0; c < wanted; ++c) RoundToBytes(centres.row(c), fork.centres.row(c));
  if (levels == 1) return fork;

  const Matrix columns = UnitColumns(fork.centres);
  std::vector<int> nearest(count);
  ParallelFor(count, 4096, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) nearest[i] = BestColumn(parent.points[i], columns.Cols(0, wanted));
  });
  for (Index i = 0; i < count; ++i) fork.branches[nearest[i]].points.push_back(parent.points[i]);
  for (Branch& branch : fork.branches) {
    if (std::ssize(branch.points) == count) return {};  // They are all alike.
    branch.words = parent.words * static_cast<double>(branch.points.size()) / static_cast<double>(count);
  }
  return fork;
}

}  // namespace

KMeansTree::KMeansTree(Bytes centres, std::vector<int> children)
    : centres_(std::move(centres)), children_(std::move(children)), nodes_(children_.size()) {
  Index next = 1;
  for (Index node = 0; node < std::ssize(nodes_); ++node) {
    if (node >= next || children_[node] < 0 || children_[node] > kBranches) next = -1;
    if (next < 0) break;
    nodes_[node].first_child = std::exchange(next, next + children_[node]);
    if (children_[node] == 0) nodes_[node].word = words_++;
  }
  if (next != centres_.rows() || next != std::ssize(nodes_))
    throw InputError("its tree of words is not valid");
  ParallelFor(next, 256, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      const Index first = nodes_[node].first_child;
      if (children_[node] > 0)
        nodes_[node].children = UnitColumns(centres_.Rows(first, first + children_[node]));
    }
  });
}

int KMeansTree::Word(std::span<const std::int8_t> descriptor) const {
  Index node = 0;
  while (children_[node] > 0) {
    node = nodes_[node].first_child +
           BestColumn(descriptor.data(), nodes_[node].children.Cols(0, children_[node]));
  }
  return nodes_[node].word;
}

KMeansTree FitKMeansTree(std::vector<const std::int8_t*> points, Index width, Index words, Random& random,
                         const Progress& progress) {
  std::vector<std::int8_t> centres(width);  // The root's is not used.
  std::vector<int> children;
  std::vector<Branch> level(1);
  level[0] = {std::move(points), static_cast<double>(words)};
  while (!level.empty()) {
    const std::uint64_t seed = random.Bits();
    std::vector<Fork> forks = ParallelMap(std::ssize(level), 1, [&](Index node, Index) {
      progress.ThrowIfCancelled();
      return level[node].words < 1.5 ? Fork() : Split(level[node], width, Random(seed + node));
    });
    level.clear();
    for (Fork& fork : forks) {
      children.push_back(static_cast<int>(fork.branches.size()));
      centres.insert(centres.end(), fork.centres.values().begin(), fork.centres.values().end());
      std::ranges::move(fork.branches, std::back_inserter(level));
    }
  }
  return {Bytes({centres.data(), std::ssize(children), width}), children};
}

}  // namespace fewsight
