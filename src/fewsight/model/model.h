// A model as users keep it: what was learnt, with its class names and the way to its features.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fewsight/features/feature_pipeline.h"
#include "fewsight/features/words/vocabularies.h"
#include "fewsight/formats/file.h"
#include "fewsight/learn/bags/tagger.h"
#include "fewsight/learn/classifier.h"
#include "fewsight/learn/topics/scorer.h"

namespace fewsight {

struct ModelFile;

struct Model {
  std::string method;  // "default" or "paper".
  std::vector<std::string> classes;
  Index items = 0;  // That it was learnt from.
  Index labels = 0;
  std::optional<FeaturePipeline> pipeline;  // Absent if it was learnt on a matrix.
  std::vector<std::string> columns;         // That matrix's, if it named them.
  std::variant<Classifier, TopicScorer, Tagger> learnt;
  bool crops = false;         // Whether it was learnt on regions.
  Vocabularies vocabularies;  // The words of topics.
  std::string regions;        // "faces" or "grid" if apply can find them itself.

  std::string_view kind() const;  // As the manifest has it.
  Index features() const;
};

std::string EncodeModel(const Model& model);
Model LoadModel(const Path& path);  // Or the output folder that holds it.
Model LoadModel(const ModelFile& file, const Path& path);

// For a model inside another.
nlohmann::json SaveModel(const Model& model, ModelArrays& arrays);
Model LoadModel(const nlohmann::json& manifest, const ModelArrays& arrays);

}  // namespace fewsight
