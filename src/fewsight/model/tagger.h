// A model of tags as a Model. docs/formats.md names its arrays.
#pragma once

#include "fewsight/model/model.h"

namespace fewsight {

void Save(const Tagger& tagger, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadTagger(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Tagger& tagger, const Query& query, Progress& progress);
Matrix Scores(const Tagger& tagger, const AnyMatrix& rows, Progress& progress);  // Probabilities.

// Takes away the tags of the bags' rows that are below `min_confidence`.
void Withhold(std::span<const Bag> bags, float min_confidence, Predictions& answers);

}  // namespace fewsight
