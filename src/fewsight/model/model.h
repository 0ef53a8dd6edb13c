// A model as users keep it: what was learnt, with its class names and the way to its features.
#pragma once

#include <variant>

#include "fewsight/detect/detector.h"
#include "fewsight/features/feature_pipeline.h"
#include "fewsight/features/region_finder.h"
#include "fewsight/features/words/vocabularies.h"
#include "fewsight/learn/bags/tagger.h"
#include "fewsight/learn/classifier.h"
#include "fewsight/learn/topics/scorer.h"
#include "fewsight/model/findings.h"

namespace fewsight {

// From what a model is applied to, to its rows.
struct InputSpec {
  std::optional<FeaturePipeline> pipeline;  // Absent if it was learnt on a matrix.
  std::vector<std::string> columns;         // That matrix's, if it named them.
  Vocabularies vocabularies;                // The words of topics.
  bool crops = false;                       // Whether it was learnt on regions.
  RegionKind regions = RegionKind::kWhole;  // Those that apply can find itself.
};

// In the order of ModelKind. Each has a file in this folder, with its Save, Load and Predict.
using Predictor = std::variant<Classifier, TopicScorer, Tagger, Detector>;

struct Model {
  Method method = Method::kDefault;
  std::vector<std::string> classes;
  Index items = 0;  // That it was learnt from.
  Index labels = 0;
  InputSpec input;
  Predictor predictor;

  ModelKind kind() const { return static_cast<ModelKind>(predictor.index()); }
  Index features() const;  // Of a row; 0 for a detector.
  nlohmann::ordered_json Info() const;

  Findings Predict(const Query& query, Progress& progress) const;
  Matrix Scores(const AnyMatrix& rows, Progress& progress) const;  // rows x classes. Not of a detector.

  // For what only one kind has, such as the pictures of its report.
  template <class Kind>
  const Kind& As() const {
    return std::get<Kind>(predictor);
  }
};

std::string EncodeModel(const Model& model);
Model LoadModel(const InputFile& file);
Model LoadModel(const Path& path);  // Or the output folder that holds it.

// For a model inside another.
nlohmann::json SaveModel(const Model& model, ModelArrays& arrays);
Model LoadModel(const nlohmann::json& manifest, const ModelArrays& arrays);

}  // namespace fewsight
