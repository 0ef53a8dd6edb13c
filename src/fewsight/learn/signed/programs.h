// The two programs of "Labeling the features, not the samples" (Leordeanu, Radu, Baluja and Sukthankar,
// 2016). Each class has its own F: the features, flipped by its signs. Weights have sum 1 and lie in 0..1/k.
#pragma once

#include "fewsight/base/progress.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

enum class Flip {
  kNegate,      // -f, for standardised features.
  kComplement,  // 1 - f, for features in 0..1.
};

struct SignedProgram {
  MatrixView rows;
  MatrixView signs;  // classes x features. A feature with sign 0 is not used.
  Flip flip = Flip::kNegate;
  Index k = 1;
  int max_steps = 100;
  MatrixView start;  // Feasible weights; empty for uniform ones.
};

// Minimises |Fw - t|^2. `targets` is rows x classes. The result, classes x features, is close to k equal
// weights.
Matrix SupervisedWeights(const SignedProgram& program, MatrixView targets, const Progress& progress);

// Maximises |Fw|^2, locally. The result has k equal weights in each row.
Matrix UnsupervisedWeights(const SignedProgram& program, const Progress& progress);

}  // namespace fewsight
