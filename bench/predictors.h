// TOP-SPIN's prediction of categories.
#pragma once

#include "fewsight/learn/topics/top_spin.h"

namespace fewsight {

// The paper's four ways to match each test photo to a known one, whose category it then gets.
enum class CategoryPredictor {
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
std::vector<Index> MatchPhotos(CategoryPredictor predictor, const PredictionTask& task, Progress& progress);

}  // namespace fewsight
