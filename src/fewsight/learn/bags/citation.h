// Tags for whole bags by citation-kNN (Wang and Zucker, 2000), on the smallest distance between their rows.
#pragma once

#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/learn/bags/bags.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

struct Citations {
  static constexpr Index kReferences = 20;  // A bag's nearest known bags vote,
  static constexpr Index kCiters = 20;      // and so does each known bag that would have it among this many.

  Matrix points;             // The rows of the known bags.
  std::vector<int> bag_of;   // For each point.
  SparseMatrix tags;         // bags x tags, of ones.
  std::vector<float> reach;  // For each bag, the squared distance within which it cites.

  // bags x tags: the share of the votes. The bags' rows are those of `rows`.
  Matrix Vote(MatrixView rows, std::span<const Bag> bags, Progress& progress) const;
};

Citations LearnCitations(MatrixView rows, const Bags& bags, Progress& progress);

}  // namespace fewsight
