// TOP-SPIN as published (Takac, Ahipasaoglu, Cheung and Richtarik, 2013), from the counts of words on.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/topics/topics.h"
#include "fewsight/math/sparse_pca.h"

namespace fewsight {

// An item shows every topic whose interference with it is in the higher of two clusters.
Topics TopSpin(SparseMatrix counts, const TopicOptions& options, Progress& progress);

// Exact 2-means on a line.
struct TwoMeans {
  float threshold = 0;  // The middle of the gap. If all values are equal, that value.
  float high = 0;       // The mean above it.
};
TwoMeans SplitInTwo(std::vector<float> values);

// The paper's four ways to match each test photo to a known one, whose category it then gets.
enum class Predictor {
  kBaseline,  // The nearest histogram in the L1 norm.
  kNys,       // The same, on the words of some components of each category (Naikal, Yang and Sastry, 2011).
  kMethod1,   // The same, on the words of components of all the learning photos.
  kMethod2,   // The known photo that interferes most with the test photo's strongest such component.
};

// All three are counts of the same words.
struct PredictionTask {
  const SparseMatrix& learning;
  std::span<const int> categories;  // Of the learning photos; only kNys uses them.
  const SparseMatrix& known;
  const SparseMatrix& test;
  Index components = 160;  // In all.
  Index words = 50;
  std::uint64_t seed = 0;
};

// For each test photo, a row of the known ones.
std::vector<Index> MatchPhotos(Predictor predictor, const PredictionTask& task, Progress& progress);

}  // namespace fewsight
