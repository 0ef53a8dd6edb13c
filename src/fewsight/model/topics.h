// A model of topics as a Model. docs/formats.md names its arrays.
#pragma once

#include "fewsight/model/model.h"

namespace fewsight {

void Save(const TopicScorer& scorer, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadTopicScorer(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const TopicScorer& scorer, const Query& query, Progress& progress);
Matrix Scores(const TopicScorer& scorer, const AnyMatrix& rows, Progress& progress);  // Interferences.

// Each topic that a row shows, or "none of these".
Findings ToFindings(const TopicScorer& scorer, const TopicAnswers& answers, float min_confidence);

}  // namespace fewsight
