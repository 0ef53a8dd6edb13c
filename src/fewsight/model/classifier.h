// A classifier in a model file. docs/formats.md names the arrays.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fewsight/formats/model_arrays.h"
#include "fewsight/learn/classifier.h"

namespace fewsight {

// These add to, or read from, an entry of the manifest.
void Store(const Embedding& embedding, nlohmann::json& entry, ModelArrays& arrays);
Embedding LoadEmbedding(const nlohmann::json& entry, const ModelArrays& arrays);

void Store(const Classifier& classifier, nlohmann::json& manifest, ModelArrays& arrays);
Classifier LoadClassifier(const nlohmann::json& manifest, const ModelArrays& arrays, Index classes);

}  // namespace fewsight
