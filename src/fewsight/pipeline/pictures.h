// The fingerprints of a whole collection.
#pragma once

#include "fewsight/dataset/collection.h"
#include "fewsight/features/cache.h"
#include "fewsight/image/fingerprint.h"

namespace fewsight {

// One for each item, and 0 for one that cannot be read. None for a matrix whose rows have names.
std::vector<Fingerprint> FingerprintAll(const Collection& collection, Cache& cache, Progress& progress);

}  // namespace fewsight
