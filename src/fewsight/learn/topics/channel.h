// One kind of evidence about each item: dense vectors or sparse words, handled alike.
#pragma once

#include <span>
#include <vector>

#include "fewsight/math/any_matrix.h"

namespace fewsight {

using Channel = AnyMatrix;

// Rows that many others are compared with.
class Targets {
 public:
  explicit Targets(Channel rows);

  // The dot products of the rows of `from`, from `first` on, with each target; on the calling thread.
  void Products(const Channel& from, Index first, MutableView out) const;

 private:
  Channel rows_;  // Transposed, if sparse.
};

// Dot products of one row with a few others. Each thread needs its own.
class RowProbe {
 public:
  explicit RowProbe(const Channel& channel)
      : channel_(channel), spread_(channel.is_dense() ? 0 : channel.cols()) {}

  void MoveTo(Index row);
  float Dot(const Channel& other, Index row) const {
    return other.Dot(row, channel_.is_dense() ? channel_.dense.row(row_) : spread_);
  }

 private:
  const Channel& channel_;
  std::vector<float> spread_;
  Index row_ = 0;
};

}  // namespace fewsight
