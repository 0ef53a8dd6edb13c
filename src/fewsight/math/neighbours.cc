#include "fewsight/math/neighbours.h"

#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/math/kernels.h"
#include "fewsight/math/kmeans.h"
#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr Index kExactRows = 6000;
constexpr Index kCellRows = 128;       // The aim; a cell may have twice as many.
constexpr Index kBranches = 64;        // Of the tree, at most.
constexpr Index kNearCells = 256;      // A row chooses its cells among this many around its own,
constexpr Index kSearchedRows = 2000;  // until they hold this many rows.

Neighbours MakeNeighbours(Index queries, Index points, Index k) {
  Require(k <= kMaxNeighbours, "at most 31 neighbours can be found");
  k = std::min(k, points - 1);
  return {BasicMatrix<std::int32_t>::Uninitialised(queries, k), Matrix::Uninitialised(queries, k)};
}

void Record(const Shortlist& list, Index query, Neighbours& out) {
  for (Index place = 1, found = 0; found < out.index.cols(); ++place) {
    if (list.items[place] == query) continue;
    out.index(query, found) = list.items[place];
    out.cosine(query, found++) = list.scores[place];
  }
}

// Sorts `rows` into cells, and returns the cells' sizes.
std::vector<Index> Split(MatrixView points, std::span<Index> rows, Random random) {
  const Index count = std::ssize(rows);
  if (count <= 2 * kCellRows) return {count};
  const Index branches = std::min(kBranches, count / kCellRows);
  std::vector<Index> sample = random.Sample(count, 48 * branches);
  for (Index& i : sample) i = rows[i];
  const Matrix centres =
      FitKMeans(Gather(points, sample), {.clusters = branches, .steps = 6}, random).centres;

  std::vector<std::vector<Index>> parts(branches);
  const auto blocks = ParallelMap(count, 256, [&](Index begin, Index end) {
    return AssignToNearest(Gather(points, rows.subspan(begin, end - begin)), centres).centre;
  });
  for (Index i = 0; const std::vector<int>& block : blocks) {
    for (const int centre : block) parts[centre].push_back(rows[i++]);
  }
  std::erase_if(parts, [](const std::vector<Index>& part) { return part.empty(); });
  if (std::ranges::any_of(parts, [&](const auto& part) { return std::ssize(part) > count - count / 50; })) {
    parts = {{rows.begin(), rows.begin() + count / 2},
             {rows.begin() + count / 2, rows.end()}};  // Near copies.
  }

  const std::uint64_t seed = random.Bits();
  const auto sizes = ParallelMap(std::ssize(parts), 1,
                                 [&](Index p, Index) { return Split(points, parts[p], Random(seed + p)); });
  std::vector<Index> cells;
  auto next = rows.begin();
  for (std::size_t p = 0; p < parts.size(); ++p) {
    next = std::ranges::copy(parts[p], next).out;
    cells.insert(cells.end(), sizes[p].begin(), sizes[p].end());
  }
  return cells;
}

class CellSearch {
 public:
  CellSearch(MatrixView sorted, std::span<const Index> starts)
      : sorted_(sorted), starts_(starts), means_(std::ssize(starts) - 1, sorted.cols()) {
    ForEachRow(means_, [&](Index cell) {
      for (Index i = starts[cell]; i < starts[cell + 1]; ++i) Axpy(1, sorted.row(i), means_.row(cell));
      Normalise(means_.row(cell));
    });
  }

  // Finds the neighbours of the rows of some cells. They search many of the same cells, so the products are
  // large.
  void Run(Index first_cell, Index end_cell, Neighbours& out) const {
    const Index first = starts_[first_cell];
    std::vector<Shortlist> lists(starts_[end_cell] - first);
    std::vector<std::vector<Index>> visitors(means_.rows());
    const Matrix cell_cosines = RowProducts(means_.Rows(first_cell, end_cell), means_);
    for (Index cell = first_cell; cell < end_cell; ++cell) {
      std::vector<Index> own(Size(cell));
      std::iota(own.begin(), own.end(), starts_[cell]);
      Search(cell, own, first, lists);  // First, because good early finds spare most later insertions.
      ChooseCells(cell, Largest(cell_cosines.row(cell - first_cell), kNearCells), visitors);
    }
    for (Index cell = 0; cell < means_.rows(); ++cell) Search(cell, visitors[cell], first, lists);
    for (Index i = 0; i < std::ssize(lists); ++i) Record(lists[i], first + i, out);
  }

 private:
  Index Size(Index cell) const { return starts_[cell + 1] - starts_[cell]; }
  MatrixView Members(Index cell) const { return sorted_.Rows(starts_[cell], starts_[cell + 1]); }

  // The shortlist holds 32 cells, so with the own one there are always enough rows for 31 neighbours.
  void ChooseCells(Index own, const std::vector<Index>& near,
                   std::vector<std::vector<Index>>& visitors) const {
    const Matrix cosines = RowProducts(Members(own), Gather(means_, near));
    for (Index i = 0; i < cosines.rows(); ++i) {
      Shortlist best;
      Offer(cosines.row(i), 0, best);
      for (Index place = 1, rows = Size(own);
           place <= Shortlist::kLength && best.items[place] >= 0 && rows < kSearchedRows; ++place) {
        const Index cell = near[best.items[place]];
        if (cell == own) continue;
        visitors[cell].push_back(starts_[own] + i);
        rows += Size(cell);
      }
    }
  }

  void Search(Index cell, std::span<const Index> queries, Index first, std::span<Shortlist> lists) const {
    constexpr Index kPiece = 256;
    for (Index begin = 0; begin < std::ssize(queries); begin += kPiece) {
      const std::span piece = queries.subspan(begin, std::min(kPiece, std::ssize(queries) - begin));
      Matrix cosines = Matrix::Uninitialised(std::ssize(piece), Size(cell));
      MultiplyBlock(Gather(sorted_, piece), Layout::kAsIs, Members(cell), Layout::kTransposed, cosines);
      for (Index i = 0; i < cosines.rows(); ++i) {
        Offer(cosines.row(i), static_cast<std::int32_t>(starts_[cell]), lists[piece[i] - first]);
      }
    }
  }

  MatrixView sorted_;
  std::span<const Index> starts_;
  Matrix means_;
};

}  // namespace

Neighbours ExactNeighbours(MatrixView points, Index queries, Index k) {
  constexpr Index kTile = 512;
  Neighbours out = MakeNeighbours(queries, points.rows(), k);
  ParallelFor(queries, 256, [&](Index begin, Index end) {
    std::vector<Shortlist> lists(end - begin);
    Matrix buffer = Matrix::Uninitialised(end - begin, kTile);
    // Starts near the queries: if similar rows are close together, later tiles need few insertions.
    const Index tiles = CeilDiv(points.rows(), kTile);
    for (Index tile = 0; tile < tiles; ++tile) {
      const Index first = (begin / kTile + tile) % tiles * kTile;
      const MutableView cosines = buffer.Cols(0, std::min(kTile, points.rows() - first));
      MultiplyBlock(points.Rows(begin, end), Layout::kAsIs, points.Rows(first, first + cosines.cols()),
                    Layout::kTransposed, cosines);
      for (Index i = 0; i < end - begin; ++i)
        Offer(cosines.row(i), static_cast<std::int32_t>(first), lists[i]);
    }
    for (Index i = begin; i < end; ++i) Record(lists[i - begin], i, out);
  });
  return out;
}

Cells SplitIntoCells(MatrixView points, Random& random) {
  Cells cells{.order = std::vector<Index>(points.rows()), .starts = {0}};
  std::iota(cells.order.begin(), cells.order.end(), 0);
  for (const Index size : Split(points, cells.order, Random(random.Bits())))
    cells.starts.push_back(cells.starts.back() + size);
  return cells;
}

Neighbours NeighboursInCells(MatrixView sorted, std::span<const Index> starts, Index k, Progress& progress) {
  progress.Begin("Finding neighbours", sorted.rows());
  if (sorted.rows() <= kExactRows) return ExactNeighbours(sorted, sorted.rows(), k);
  Neighbours out = MakeNeighbours(sorted.rows(), sorted.rows(), k);
  const CellSearch search(sorted, starts);
  const Index cells = std::ssize(starts) - 1;
  ParallelFor(cells, std::clamp<Index>(cells / 24, 8, 64), [&](Index begin, Index end) {
    search.Run(begin, end, out);
    progress.Advance(starts[end] - starts[begin]);
  });
  return out;
}

}  // namespace fewsight
