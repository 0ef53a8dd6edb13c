// The sign of a feature for a class: whether it is larger on the class than on the rest.
#pragma once

#include <span>

#include "fewsight/math/matrix.h"

namespace fewsight {

// classes x features: the mean on each class less the mean on the other rows; 0 if either has no row.
Matrix MeanGaps(MatrixView rows, std::span<const int> classes, int class_count);

// -1 or +1. Gaps within rounding of 0 are ties, and give +1. The features should be about 1 in size.
Matrix SignsOf(Matrix gaps);

// classes x classes: among the features that have a sign in both, the share with the same one; else 0.5.
Matrix SignAgreement(MatrixView signs);

}  // namespace fewsight
