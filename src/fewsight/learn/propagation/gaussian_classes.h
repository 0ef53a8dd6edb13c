// Linear discriminant analysis (LDA): Gaussian classes of one shape, fitted to labels and guesses together.
#pragma once

#include "fewsight/learn/examples.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// For each point and class, the log-likelihood less that of the point's best class. `membership` is points x
// classes, and `scatter` is points' points. A point's own pull on its class's mean is taken out, or every
// guess in a small class would confirm itself.
Matrix GaussianLogLikelihoods(MatrixView points, MatrixView scatter, Matrix membership,
                              const Examples& examples);

}  // namespace fewsight
