// Sparse principal components by alternating maximisation (Richtarik et al., 2012).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

// What a unit vector x maximises, where V is the L2 or the L1 norm of A x:
//
//                  as a constraint                       as a penalty
//   L0 sparsity    V, with at most `nonzeros` entries    V^2 - penalty * (the number of entries)
//   L1 sparsity    V, with |x|_1 <= sqrt(nonzeros)       V - penalty * |x|_1
struct SparseFormulation {
  enum class Variance { kL2, kL1 };  // L1 minds outlying rows less.
  enum class Sparsity { kL0, kL1 };

  Variance variance = Variance::kL2;
  Sparsity sparsity = Sparsity::kL0;
  Index nonzeros = 50;  // Fewer are easier to read and explain less.
  float penalty = 0;    // If above 0, it takes the place of the constraint.
  bool non_negative = false;
};

struct SparsePcaOptions {
  Index components = 10;
  SparseFormulation formulation;
  bool centre = true;  // Sparse data stays sparse all the same.
  Index starts = 16;   // The problem is not convex; the best start wins.
  int max_steps = 200;
  double tolerance = 1e-6;  // On the relative gain of a step.
  std::uint64_t seed = 0;
};

struct SparsePca {
  // components x features. A row has length 1 and its largest entry positive, or is empty if nothing was left
  // to explain, or the penalty outweighs it.
  SparseMatrix components;
  std::vector<float> mean;  // Zeros unless centred.
  // Of the data after the earlier components were projected out: A becomes A - (A x) x'.
  std::vector<double> explained_variance;
  std::vector<double> objective;
  bool converged = true;  // Whether each winning start did.
};

// Rows of `data` are samples. A step costs O(starts * stored entries), and the deflated matrix is never
// formed.
SparsePca FitSparsePca(MatrixView data, const SparsePcaOptions& options, Progress& progress);
SparsePca FitSparsePca(const SparseMatrix& data, const SparsePcaOptions& options, Progress& progress);

// Half a step, as a matrix of one row: the best x for v = A'y.
SparseMatrix BestLoadings(std::span<const float> v, const SparseFormulation& formulation);

}  // namespace fewsight
