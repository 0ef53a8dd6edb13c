// A detector as a Model. docs/formats.md names its arrays.
#pragma once

#include "fewsight/model/model.h"

namespace fewsight {

void Save(const Detector& detector, nlohmann::json& manifest, ModelArrays& arrays);
Predictor LoadDetector(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays);
Findings Predict(const Detector& detector, const Query& query, Progress& progress);
Matrix Scores(const Detector& detector, const AnyMatrix& rows, Progress& progress);  // Throws.
void AddInfo(const Detector& detector, const Model& model, nlohmann::ordered_json& info);

}  // namespace fewsight
