#include "fewsight/learn/topics/channel.h"

#include "fewsight/math/product.h"

namespace fewsight {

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
