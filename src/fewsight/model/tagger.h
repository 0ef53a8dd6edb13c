// A model of tags in a model file. docs/formats.md names the arrays.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fewsight/formats/model_arrays.h"
#include "fewsight/learn/bags/tagger.h"

namespace fewsight {

void Store(const Tagger& tagger, nlohmann::json& manifest, ModelArrays& arrays);
Tagger LoadTagger(const nlohmann::json& manifest, const ModelArrays& arrays, Index tags);

}  // namespace fewsight
