// From detect's --features and --method to a scanner.
#pragma once

#include "fewsight/pipeline/items.h"

namespace fewsight {

// The network that the dense detector is to use, or null for HOG. Where the default cannot be downloaded, it
// says so and takes HOG. It fills in the items' pipeline, which has no extractors, and their chosen features.
const NetworkSpec* ChooseDetectorNetwork(Method method, Items& items, Progress& progress);

}  // namespace fewsight
