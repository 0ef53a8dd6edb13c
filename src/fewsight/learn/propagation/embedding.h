// A space in which cosine is a good similarity, learnt without labels.
#pragma once

#include <span>

#include "fewsight/base/random.h"
#include "fewsight/math/rows.h"

namespace fewsight {

struct Embedding {
  bool roots = false;  // Whether features are first replaced by their square roots, keeping their signs.
  ColumnScaling scaling;
  Matrix projection;  // features x dimensions. Its last column is 0, to leave room for the lift.
  // A constant last coordinate. Without it, scaling to length 1 would fold data of few dimensions onto a
  // circle.
  float lift = 1;

  Index dimensions() const { return projection.cols(); }

  // Unit rows. The second form takes only some rows of `features`.
  Matrix Embed(MatrixView features) const;
  Matrix Embed(MatrixView features, std::span<const Index> rows) const;
};

enum class Whitening {
  // Shrinks the directions in which neighbours differ: a stand-in for whitening within classes. It draws any
  // neighbours together, even in noise.
  kByNeighbours,
  kHalf,  // Each axis keeps the root of its deviation, so that the largest do not drown the rest.
};

// From the principal components of a sample of `rows`.
Embedding LearnEmbedding(MatrixView features, std::span<const Index> rows, Whitening whitening,
                         Random& random);

}  // namespace fewsight
