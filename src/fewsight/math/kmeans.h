// k-means on unit rows, by cosine, with greedy k-means++ seeding (Arthur and Vassilvitskii, 2007).
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

struct KMeansOptions {
  Index clusters = 8;
  int trials = 1;  // Candidates for each seed. More find small clusters more surely.
  int steps = 10;
  std::span<const float> weights;  // One for each point; empty for equal ones.
  MatrixView fixed;                // Centres that never move. They hold their points, and are not returned.
};

struct KMeans {
  Matrix centres;  // Unit rows; no more than there are points.
  double fit = 0;  // The weighted sum of each point's cosine to its centre.
};

KMeans FitKMeans(MatrixView points, const KMeansOptions& options, Random& random);

struct Assignment {
  std::vector<int> centre;
  std::vector<float> cosine;
};

Assignment AssignToNearest(MatrixView points, MatrixView centres);

}  // namespace fewsight
