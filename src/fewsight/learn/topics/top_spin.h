// TOP-SPIN as published (Takac, Ahipasaoglu, Cheung and Richtarik, 2013), from the counts of words on.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/topics/topics.h"
#include "fewsight/math/sparse_pca.h"

namespace fewsight {

// An item shows every topic whose interference with it is in the higher of two clusters.
Topics TopSpin(SparseMatrix counts, const TopicOptions& options, Progress& progress);

// Its steps. The paper does not centre. The interferences are components x rows.
SparseMatrix UncentredComponents(const SparseMatrix& rows, Index count, Index words, std::uint64_t seed,
                                 Progress& progress);
Matrix Interferences(const SparseMatrix& components, const SparseMatrix& rows);

// Exact 2-means on a line.
struct TwoMeans {
  float threshold = 0;  // The middle of the gap. If all values are equal, that value.
  float high = 0;       // The mean above it.
};
TwoMeans SplitInTwo(std::vector<float> values);

}  // namespace fewsight
