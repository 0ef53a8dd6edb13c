// A model that a person can read: for each class, k signed features of equal weight.
#pragma once

#include "fewsight/learn/signed/paper.h"

namespace fewsight {

// The supervised program, fitted to the classes that the default method gave to `rows`. Each class's sum of
// features then gets the gain and offset that best predict it.
SignedModel Sparsify(MatrixView rows, std::span<const int> classes, int class_count, Index k,
                     const Progress& progress);

}  // namespace fewsight
