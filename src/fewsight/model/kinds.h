// What each kind of Model does, in a file of its own.
#pragma once

#include "fewsight/model/model.h"

namespace fewsight {

// classifier.cc
void Save(const Classifier& classifier, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadClassifier(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Classifier& classifier, const Query& query, Progress& progress);
Matrix Scores(const Classifier& classifier, const AnyMatrix& rows, Progress& progress);  // Probabilities.

// These add to, or read from, an entry of the manifest.
void Save(const Embedding& embedding, nlohmann::json& entry, ModelArrays& arrays);
Embedding LoadEmbedding(const nlohmann::json& entry, const ModelArrays& arrays);

// topics.cc
void Save(const TopicScorer& scorer, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadTopicScorer(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const TopicScorer& scorer, const Query& query, Progress& progress);
Matrix Scores(const TopicScorer& scorer, const AnyMatrix& rows, Progress& progress);  // Interferences.

// Each topic that a row shows, or "none of these".
Findings ToFindings(const TopicScorer& scorer, const TopicAnswers& answers, float min_confidence);

// tagger.cc
void Save(const Tagger& tagger, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadTagger(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Tagger& tagger, const Query& query, Progress& progress);
Matrix Scores(const Tagger& tagger, const AnyMatrix& rows, Progress& progress);  // Probabilities.

// Takes away the tags of the bags' rows that are below `min_confidence`.
void Withhold(std::span<const Bag> bags, float min_confidence, Predictions& answers);

// detector.cc
void Save(const Detector& detector, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadDetector(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Detector& detector, const Query& query, Progress& progress);
Matrix Scores(const Detector& detector, const AnyMatrix& rows, Progress& progress);  // Throws.
void AddInfo(const Detector& detector, const Model& model, nlohmann::ordered_json& info);

}  // namespace fewsight
