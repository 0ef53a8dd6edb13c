// A classifier as a Model. docs/formats.md names its arrays.
#pragma once

#include "fewsight/model/model.h"

namespace fewsight {

void Save(const Classifier& classifier, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadClassifier(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Classifier& classifier, const Query& query, Progress& progress);
Matrix Scores(const Classifier& classifier, const AnyMatrix& rows, Progress& progress);  // Probabilities.

// These add to, or read from, an entry of the manifest.
void Save(const Embedding& embedding, nlohmann::json& entry, ModelArrays& arrays);
Embedding LoadEmbedding(const nlohmann::json& entry, const ModelArrays& arrays);

}  // namespace fewsight
