#include "fewsight/learn/selection/encoding.h"

#include <cmath>

#include "fewsight/base/error.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

void Encode(const Encoding& encoding, Index place, float value, float* out) {
  const float scaled = (value - encoding.low[place]) * encoding.factor[place];
  if (encoding.steps == 0) out[0] = scaled;
  for (Index step = 0; step < encoding.steps; ++step)
    out[step] = std::clamp(scaled - static_cast<float>(step), 0.0F, 1.0F);
}

}  // namespace

void Encoding::Apply(std::span<const float> row, std::span<float> out) const {
  for (Index place = 0; place < std::ssize(columns); ++place)
    Encode(*this, place, row[columns[place]], &out[place * width()]);
}

AnyMatrix Encoding::Apply(const AnyMatrix& data, std::span<const Index> rows) const {
  const Index cols = std::ssize(columns) * width();
  if (data.is_dense()) {
    RequireMemory(8.0 * static_cast<double>(cols) * static_cast<double>(rows.size()),
                  "Selecting among these features");
    AnyMatrix out{Matrix::Uninitialised(std::ssize(rows), cols)};
    ForEachRow(out.dense, [&](Index i) { Apply(data.dense.row(rows[i]), out.dense.row(i)); });
    return out;
  }
  std::vector<Index> places(features, -1);
  for (Index place = 0; place < std::ssize(columns); ++place) places[columns[place]] = place;
  AnyMatrix out{.sparse = {.cols = cols}};
  std::vector<float> values(width());
  for (const Index row : rows) {
    data.sparse.ForEachIn(row, [&](Index column, float value) {
      if (places[column] < 0) return;
      Encode(*this, places[column], value, values.data());
      for (Index step = 0; step < width() && values[step] != 0; ++step)
        out.sparse.Add(places[column] * width() + step, values[step]);
    });
    out.sparse.EndRow();
  }
  return out;
}

Encoding Encoding::Only(std::span<const Index> places) const {
  Encoding part{.features = features, .steps = steps};
  for (const Index place : places) {
    part.columns.push_back(columns[place]);
    part.low.push_back(low[place]);
    part.factor.push_back(factor[place]);
  }
  return part;
}

// Units must not matter, so each feature is divided by its range.
Encoding LearnEncoding(const AnyMatrix& data, std::span<const Index> rows, bool intersection) {
  const Index cols = data.cols();
  std::vector<float> lowest(cols, data.is_dense() ? HUGE_VALF : 0);
  std::vector<float> highest(cols, data.is_dense() ? -HUGE_VALF : 0);
  for (const Index row : rows) {
    data.ForEachIn(row, [&](Index j, float value) {
      lowest[j] = std::min(lowest[j], value);
      highest[j] = std::max(highest[j], value);
    });
  }
  Encoding encoding{.features = cols, .steps = intersection ? 16 : 0};
  for (int j = 0; j < cols; ++j) {
    const float range = highest[j] - lowest[j];
    encoding.columns.push_back(j);
    encoding.low.push_back(data.is_dense() ? lowest[j] : 0);
    encoding.factor.push_back(range > 1e-30F ? static_cast<float>(encoding.width()) / range : 0);
  }
  return encoding;
}

Matrix SelectedScorer::Scores(MatrixView rows) const {
  Require(rows.cols() == features(), "a model needs the features that it was learnt on");
  Matrix scores = Matrix::Uninitialised(rows.rows(), weights.rows());
  ParallelFor(rows.rows(), 64, [&](Index begin, Index end) {
    std::vector<float> encoded(weights.cols());
    for (Index i = begin; i < end; ++i) {
      encoding.Apply(rows.row(i), encoded);
      for (Index c = 0; c < weights.rows(); ++c) scores(i, c) = Dot(encoded, weights.row(c)) + offsets[c];
    }
  });
  return scores;
}

}  // namespace fewsight
