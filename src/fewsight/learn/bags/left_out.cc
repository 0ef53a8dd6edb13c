#include "fewsight/learn/bags/left_out.h"

#include <cmath>

#include "fewsight/math/decompose.h"
#include "fewsight/math/neighbours.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// Copies of a photo repeat its wrong tags too. Rows with other tags are heard, however alike. For faces a
// loose likeness is enough, which catches other crops and scans of a photo.
SparseMatrix FindCopies(MatrixView whitened, const Bags& bags, Random& random, Progress& progress) {
  const float copy = bags.exclusive ? 0.35F : 0.7F;  // A cosine.
  constexpr Index kSketch = 128;
  Matrix directions(whitened.cols(), kSketch);
  for (float& value : directions.values()) value = random.Normal();
  Matrix sketch = Product(whitened, directions);
  NormaliseRows(sketch);
  const Cells cells = SplitIntoCells(sketch, random);
  const Neighbours near =
      NeighboursInCells(Gather(sketch, cells.order), cells.starts, kMaxNeighbours, progress);
  std::vector<const Bag*> bag_of(whitened.rows());
  for (const Bag& bag : bags.bags) {
    for (const Index row : bag.rows) bag_of[row] = &bag;
  }
  const auto hat = [&](Index i, Index j) { return Dot(whitened.row(i), whitened.row(j)); };
  std::vector<SparseEntry> entries;
  for (Index place = 0; place < whitened.rows(); ++place) {
    const auto i = static_cast<std::int32_t>(cells.order[place]);
    for (Index k = 0; k < near.index.cols() && near.cosine(place, k) > copy - 0.1F; ++k) {
      const auto j = static_cast<std::int32_t>(cells.order[near.index(place, k)]);
      if (bag_of[i]->tags == bag_of[j]->tags && hat(i, j) > copy * std::sqrt(hat(i, i) * hat(j, j)))
        entries.push_back({i, j, 1});
    }
  }
  return FromEntries(whitened.rows(), whitened.rows(), entries);
}

// What takes the place of the first `max_count` whitened rows B of a block once all of it is left out: (I - B
// B')^-1 B, which is B (I - B'B)^-1. The smaller side is solved.
Matrix Freed(MatrixView block, Index max_count) {
  const bool by_rows = block.rows() <= block.cols();
  Matrix rest = by_rows ? RowProducts(block, block) : CrossProduct(block, block);
  Scale(rest, -1);
  const Matrix root = WhiteningFactor(rest, 1 + 1e-3);
  return by_rows ? Product(RowProducts(root.Rows(0, max_count), root), block)
                 : RowProducts(Product(block.Rows(0, max_count), root), root);
}

}  // namespace

LeftOutRidge::LeftOutRidge(Matrix points, double ridge, const Bags& bags, Random& random, Progress& progress)
    : whitening_(WhiteningFactor(CrossProduct(points, points), ridge)), whitened_(std::move(points)) {
  ParallelFor(whitened_.rows(), 256, [&](Index begin, Index end) {
    progress.ThrowIfCancelled();
    MultiplyBlock(Matrix(whitened_.Rows(begin, end)), Layout::kAsIs, whitening_, Layout::kAsIs,
                  whitened_.Rows(begin, end));
  });
  copies_ = FindCopies(whitened_, bags, random, progress);
  constexpr Index kLargestBlock = 128;  // A larger bag is left out in parts.
  std::vector<std::pair<Index, Index>> blocks;
  for (const Bag& bag : bags.bags) {
    for (Index at = 0; at < std::ssize(bag.rows); at += kLargestBlock)
      blocks.emplace_back(bag.rows[at], bag.rows[at] + std::min(kLargestBlock, std::ssize(bag.rows) - at));
  }
  freed_ = Matrix::Uninitialised(whitened_.rows(), whitened_.cols());
  own_ = Stack(ParallelMap(std::ssize(blocks), 64, [&](Index first, Index last) {
    SparseMatrix own;
    for (const auto& [begin, end] : std::span(blocks).subspan(first, last - first)) {
      std::ranges::copy(Freed(whitened_.Rows(begin, end), end - begin).values(), freed_.row(begin).begin());
      for (Index i = begin; i < end; ++i) {
        std::vector<Index> unheard(copies_.ColumnsOf(i).begin(), copies_.ColumnsOf(i).end());
        std::erase_if(unheard, [&](Index j) { return j >= begin && j < end; });
        // Copies are taken to have the same tags, which spares solving for them.
        float lever = 0;
        for (const Index j : unheard) lever += Dot(freed_.row(i), whitened_.row(j));
        Scale(freed_.Rows(i, i + 1), 1 / (1 - std::min(0.99F, lever)));
        for (Index j = begin; j < end; ++j) unheard.push_back(j);
        for (const Index j : unheard) own.Add(j, Dot(freed_.row(i), whitened_.row(j)));
        own.EndRow();
      }
    }
    return own;
  }));
  mean_lever_ = static_cast<float>(
      SumOverRows(whitened_, [&](Index i) { return Dot(whitened_.row(i), whitened_.row(i)); }) /
      double(whitened_.rows()));
}

void LeftOutRidge::Fit(SparseMatrix targets) {
  targets_ = std::move(targets);
  sums_ = Product(Transposed(targets_), whitened_);
}

std::vector<float> LeftOutRidge::ScoresOfTargets() const {
  std::vector<float> scores(targets_.entries());
  ParallelFor(targets_.rows(), 512, [&](Index begin, Index end) {
    std::vector<float> echo(targets_.cols);
    for (Index i = begin; i < end; ++i) {
      own_.ForEachIn(i, [&](Index j, float hat) { targets_.AddRowTo(j, hat, echo); });
      for (Index e = targets_.starts[i]; e < targets_.starts[i + 1]; ++e)
        scores[e] = Dot(freed_.row(i), sums_.row(targets_.columns[e])) - echo[targets_.columns[e]];
      own_.ForEachIn(
          i, [&](Index j, float) { targets_.ForEachIn(j, [&](Index tag, float) { echo[tag] = 0; }); });
    }
  });
  return scores;
}

Matrix LeftOutRidge::Scores(std::span<const Index> rows) const {
  Matrix scores = RowProducts(Gather(freed_, rows), sums_);
  ForEachRow(scores, [&](Index i) {
    own_.ForEachIn(rows[i], [&](Index j, float hat) { targets_.AddRowTo(j, -hat, scores.row(i)); });
  });
  return scores;
}

Matrix LeftOutRidge::ScoresOfStrangers(std::span<const Index> rows, Index max_count) const {
  const Matrix block = Gather(whitened_, rows);
  max_count = std::min(max_count, block.rows());
  const Matrix freed = Freed(block, max_count);
  Matrix scores = RowProducts(freed, sums_);
  const Matrix echoes = RowProducts(freed, block);
  for (Index i = 0; i < max_count; ++i) {
    for (Index j = 0; j < block.rows(); ++j) targets_.AddRowTo(rows[j], -echoes(i, j), scores.row(i));
  }
  return scores;
}

std::vector<float> LeftOutRidge::Sizes() const {
  std::vector<float> sizes(sums_.rows());
  ForEachRow(sums_,
             [&](Index tag) { sizes[tag] = std::sqrt(Dot(sums_.row(tag), sums_.row(tag)) + mean_lever_); });
  return sizes;
}

Matrix LeftOutRidge::Weights() const { return RowProducts(sums_, whitening_); }

}  // namespace fewsight
