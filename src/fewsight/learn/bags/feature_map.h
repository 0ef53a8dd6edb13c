// The space in which tags are linear.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/random.h"
#include "fewsight/math/rows.h"

namespace fewsight {

enum class Kernel { kLinear, kMatern, kChiSquare };
inline constexpr std::string_view kKernelNames[] = {"linear", "matern", "chi2"};

// Roots, scaling, a kernel against landmarks, a projection; each only if it is there.
struct FeatureMap {
  std::vector<float> roots;  // For each feature, 1 if it is replaced by its signed square root, or else 0.
  ColumnScaling scaling;
  Kernel kernel = Kernel::kLinear;
  Matrix landmarks;   // Scaled already.
  Matrix projection;  // Has no rows if there is none.

  Index features() const { return std::ssize(roots); }
  Index inputs() const {
    return kernel == Kernel::kLinear ? features() : landmarks.rows();
  }  // Of the projection.
  Index dimensions() const { return projection.rows() > 0 ? projection.cols() : inputs(); }

  // Of some rows, with `ones` more columns of 1.
  Matrix Apply(MatrixView values, std::span<const Index> rows, Index ones, const Progress& progress) const;

  // Makes the projection part of `weights` (outputs x dimensions), if that is smaller.
  void FoldInto(Matrix& weights);
};

// Centred and scaled, with roots of the features that are never negative. Many linear features are reduced to
// their main directions, which saves most of the arithmetic.
FeatureMap LearnFeatureMap(MatrixView features, std::span<const Index> rows, Kernel kernel, Random& random,
                           const Progress& progress);

// As published: the features themselves, each scaled only for precision, or the chi-square kernel.
FeatureMap PlainFeatureMap(MatrixView features, std::span<const Index> rows, Kernel kernel, Random& random,
                           const Progress& progress);

}  // namespace fewsight
