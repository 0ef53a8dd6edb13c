#include "fewsight/learn/propagation/graph.h"

#include <cmath>
#include <numeric>

#include "fewsight/math/conjugate_gradients.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

constexpr float kOneWayShare = 0.05F;

// In place: weights that sum to 1, and fall with the distance beyond the nearest neighbour's.
void CosinesToWeights(Matrix& cosines) {
  constexpr float kFall = 4;        // In nats, over the mean extra distance.
  constexpr float kFloor = 0.015F;  // Keeps tight clumps, such as views of one object, tied to the rest.
  ForEachRow(cosines, [&](Index i) {
    const std::span row = cosines.row(i);
    float extra = 0;
    for (const float cosine : row) extra += row[0] - cosine;
    const float nearest = row[0];
    for (float& value : row) value -= nearest;
    Exp(kFall * static_cast<float>(row.size()) / std::max(extra, 1e-9F), 0, row);
    const float total = std::reduce(row.begin(), row.end()) + kFloor * static_cast<float>(row.size());
    for (float& value : row) value = (value + kFloor) / total;
  });
}

// For each link, the weight of the link back, or 0 if there is none.
Matrix WeightsBack(const BasicMatrix<std::int32_t>& index, const Matrix& weights) {
  Matrix back = Matrix::Uninitialised(index.rows(), index.cols());
  ForEachRow(back, [&](Index i) {
    for (Index place = 0; place < index.cols(); ++place) {
      const Index j = index(i, place);
      const Index there = Find(index.row(j), static_cast<std::int32_t>(i));
      back(i, place) = there < 0 ? 0 : weights(j, there);
    }
  });
  return back;
}

// A row has the node's own links, then the one-way links that arrive at it.
SparseMatrix Symmetrise(const BasicMatrix<std::int32_t>& index, const Matrix& weights) {
  const Index n = index.rows();
  const Index k = index.cols();
  const Matrix back = WeightsBack(index, weights);
  SparseMatrix graph{.cols = n, .starts = std::vector<Index>(n + 1)};
  for (Index link = 0; link < n * k; ++link)
    graph.starts[index.values()[link] + 1] += back.values()[link] == 0 ? 1 : 0;
  for (Index i = 0; i < n; ++i) graph.starts[i + 1] += graph.starts[i] + k;
  graph.columns.resize(graph.starts[n]);
  graph.values.resize(graph.starts[n]);

  ForEachRow(weights, [&](Index i) {
    std::ranges::copy(index.row(i), &graph.columns[graph.starts[i]]);
    std::ranges::transform(
        weights.row(i), back.row(i), &graph.values[graph.starts[i]],
        [](float out, float in) { return std::sqrt(out * in) + kOneWayShare * (out + in); });
  });
  std::vector<Index> next = graph.starts;
  for (Index i = 0; i < n; ++i) {
    for (Index place = 0; place < k; ++place) {
      if (back(i, place) != 0) continue;
      const Index at = k + next[index(i, place)]++;
      graph.columns[at] = static_cast<std::int32_t>(i);
      graph.values[at] = kOneWayShare * weights(i, place);
    }
  }
  return graph;
}

}  // namespace

Graph::Graph(Neighbours neighbours) {
  const Index n = neighbours.index.rows();
  CosinesToWeights(neighbours.cosine);
  weights_ = Symmetrise(neighbours.index, neighbours.cosine);
  degrees_.resize(n);
  roots_.resize(n);
  inverse_roots_.resize(n);
  const std::vector<Index>& starts = weights_.starts;
  ForEachRow(neighbours.cosine, [&](Index i) {
    degrees_[i] = std::reduce(weights_.values.begin() + starts[i], weights_.values.begin() + starts[i + 1]);
    roots_[i] = std::sqrt(degrees_[i]);
    inverse_roots_[i] = 1 / roots_[i];
  });
  ForEachRow(neighbours.cosine, [&](Index i) {
    for (Index e = starts[i]; e < starts[i + 1]; ++e)
      weights_.values[e] *= inverse_roots_[i] * inverse_roots_[weights_.columns[e]];
  });
}

Matrix Graph::Potential(Matrix source, float leak, float tolerance, const Progress& progress) const {
  ScaleRows(source, inverse_roots_);
  SolveShifted(weights_, 1 + leak, tolerance, source, progress);
  ScaleRows(source, inverse_roots_);
  return source;
}

Matrix Graph::Smooth(MatrixView values) const {
  constexpr int kSteps = 4;
  constexpr float kKept = 0.2F;      // Of a node's own value, at each step.
  constexpr Index kMaxColumns = 64;  // At once, which bounds the memory for the steps.
  const Index n = values.rows();
  const Index max_cols = std::min(kMaxColumns, RoundUp(values.cols(), kPanelWidth));
  Matrix out = Matrix::Uninitialised(n, values.cols());
  // Steps go back and forth between two matrices with rows of whole cache lines. `out` is one of them if it
  // can be.
  Matrix spare = Matrix::Uninitialised(n, max_cols);
  Matrix padded = Matrix::Uninitialised(values.cols() % max_cols == 0 ? 0 : n, max_cols);
  for (Index col = 0; col < values.cols(); col += max_cols) {
    const Index width = std::min(max_cols, values.cols() - col);
    MutableView now = padded.empty() ? out.Cols(col, col + width) : padded.view();
    MutableView next = spare;
    const auto own = [&](Index i) { return values.row(i).subspan(col, width); };
    ForEachRow(now, [&](Index i) {
      std::ranges::fill(now.row(i), 0);
      Axpy(roots_[i], own(i), now.row(i).first(width));
    });
    // Each step leaves out a factor 1 - kKept, which is made up for at the end.
    float scale = 1;
    for (int step = 0; step < kSteps; ++step) {
      scale *= 1 - kKept;
      ParallelFor(n, 128, [&](Index begin, Index end) {
        MultiplySparseRows(weights_.Rows(begin, end), now, next.Rows(begin, end));
        for (Index i = begin; i < end; ++i) Axpy(kKept / scale * roots_[i], own(i), next.row(i).first(width));
      });
      std::swap(now, next);
    }
    ForEachRow(now, [&](Index i) {
      const float factor = scale * inverse_roots_[i];
      std::ranges::transform(now.row(i).first(width), &out(i, col),
                             [=](float value) { return factor * value; });
    });
  }
  return out;
}

std::vector<float> Graph::CutShares(std::span<const int> classes) const {
  std::vector<float> shares(size());
  ForEachRow({shares.data(), size(), 1}, [&](Index i) {
    float sum = 0;
    for (Index e = weights_.starts[i]; e < weights_.starts[i + 1]; ++e) {
      const Index j = weights_.columns[e];
      if (classes[j] != classes[i]) sum += weights_.values[e] * roots_[j];
    }
    shares[i] = sum * inverse_roots_[i];
  });
  return shares;
}

}  // namespace fewsight
