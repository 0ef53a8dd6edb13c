#include "fewsight/learn/topics/channel.h"

#include "fewsight/math/product.h"
#include "fewsight/math/rows.h"

namespace fewsight {

float Channel::Dot(Index row, std::span<const float> with) const {
  return is_dense() ? fewsight::Dot(dense.row(row), with) : sparse.Dot(row, with);
}

void Channel::AddRowTo(Index row, float factor, std::span<float> sum) const {
  is_dense() ? Axpy(factor, dense.row(row), sum) : sparse.AddRowTo(row, factor, sum);
}

std::vector<float> Channel::Mean() const {
  std::vector<float> mean(cols());
  for (Index i = 0; i < rows(); ++i) AddRowTo(i, 1 / static_cast<float>(rows()), mean);
  return mean;
}

Channel Gather(const Channel& channel, std::span<const Index> rows) {
  return channel.is_dense() ? Channel{.dense = Gather(channel.dense, rows)}
                            : Channel{.sparse = Gather(channel.sparse, rows)};
}

Targets::Targets(Channel rows) : rows_(std::move(rows)) {
  if (!rows_.is_dense()) rows_.sparse = Transposed(rows_.sparse);
}

void Targets::Products(const Channel& from, Index first, MutableView out) const {
  if (rows_.is_dense()) {
    MultiplyBlock(from.dense.Rows(first, first + out.rows()), Layout::kAsIs, rows_.dense, Layout::kTransposed,
                  out);
  } else {
    MultiplyBlock(from.sparse, first, rows_.sparse, out);
  }
}

void RowProbe::MoveTo(Index row) {
  if (!channel_.is_dense()) {
    for (const Index column : channel_.sparse.ColumnsOf(row_)) spread_[column] = 0;
    channel_.sparse.AddRowTo(row, 1, spread_);
  }
  row_ = row;
}

}  // namespace fewsight
