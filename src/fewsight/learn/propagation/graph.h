// A weighted neighbour graph, and the two ways in which values spread over it.
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/math/neighbours.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

class Graph {
 public:
  static constexpr Index kNeighbours = 30;

  Graph() = default;
  // Mutual neighbours count far more than one-way ones.
  explicit Graph(Neighbours neighbours);

  Index size() const { return std::ssize(degrees_); }

  // The sum of each node's weights.
  std::span<const float> degrees() const { return degrees_; }

  // Solves (Laplacian + leak * degrees) u = source. `leak` is the share of influence lost at each step.
  Matrix Potential(Matrix source, float leak, float tolerance, const Progress& progress) const;

  // Mixes each node's values with those a few steps around it.
  Matrix Smooth(MatrixView values) const;

  // For each node, the share of its weight that leads to other classes.
  std::vector<float> CutShares(std::span<const int> classes) const;

 private:
  SparseMatrix weights_;  // Symmetric, divided by the roots of both degrees.
  std::vector<float> degrees_;
  std::vector<float> roots_;
  std::vector<float> inverse_roots_;
};

}  // namespace fewsight
