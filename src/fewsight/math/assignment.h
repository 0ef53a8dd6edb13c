// The cheapest one-to-one matching, by shortest augmenting paths (Jonker and Volgenant, 1987).
#pragma once

#include <vector>

#include "fewsight/math/matrix.h"

namespace fewsight {

// For each row its column, or -1. There are min(rows, cols) pairs. Costs are finite.
std::vector<int> CheapestMatching(MatrixView costs);

}  // namespace fewsight
