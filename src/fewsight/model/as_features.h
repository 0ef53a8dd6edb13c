// An earlier model's class probabilities as features.
#pragma once

#include <memory>

#include "fewsight/model/model.h"

namespace fewsight {

// The model must have been learnt on images. A model that uses these features holds a copy of it.
extern const ExtractorKind kModelsAsFeatures;

}  // namespace fewsight
