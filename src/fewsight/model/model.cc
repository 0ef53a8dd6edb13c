#include "fewsight/model/model.h"

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/model/as_features.h"
#include "fewsight/model/classifier.h"
#include "fewsight/model/tagger.h"
#include "fewsight/model/topics.h"

namespace fewsight {
namespace {

constexpr std::string_view kKinds[] = {"classifier", "topics", "tagger"};  // In the order of Model::learnt.

}  // namespace

std::string_view Model::kind() const { return kKinds[learnt.index()]; }

Index Model::features() const {
  return std::visit([](const auto& model) { return model.features(); }, learnt);
}

Model LoadModel(const nlohmann::json& manifest, const ModelArrays& arrays) {
  const std::string kind = manifest.at("kind");
  if (std::ranges::count(kKinds, kind) == 0) throw InputError("its kind is {}", Quote(kind));
  Model model{.method = manifest.at("method"),
              .classes = manifest.at("classes"),
              .items = LoadCount(manifest.at("items")),
              .labels = LoadCount(manifest.at("labels")),
              .columns = manifest.value("columns", std::vector<std::string>()),
              .crops = manifest.at("crops"),
              .regions = manifest.value("regions", "")};
  if (!model.regions.empty() && model.regions != "faces" && model.regions != "grid")
    throw InputError("its regions are unknown");
  const Index classes = std::ssize(model.classes);
  if (kind == "classifier") model.learnt = LoadClassifier(manifest, arrays, classes);
  if (kind == "topics") model.learnt = LoadTopicScorer(manifest, arrays, classes);
  if (kind == "tagger") model.learnt = LoadTagger(manifest, arrays, classes);
  if (manifest.contains("features"))
    model.pipeline = LoadPipeline(manifest["features"], arrays, kModelsAsFeatures);
  if (manifest.contains("words")) model.vocabularies = LoadVocabularies(manifest["words"], "words.", arrays);
  const bool only_words = model.pipeline && model.pipeline->size() == 0 && !model.vocabularies.empty();
  if ((model.pipeline && !only_words && model.pipeline->size() != model.features()) ||
      (!model.columns.empty() && std::ssize(model.columns) != model.features())) {
    throw InputError("its features do not fit its arrays");
  }
  return model;
}

nlohmann::json SaveModel(const Model& model, ModelArrays& arrays) {
  nlohmann::json manifest = {{"kind", model.kind()}, {"method", model.method}, {"classes", model.classes},
                             {"items", model.items}, {"labels", model.labels}, {"crops", model.crops}};
  std::visit([&](const auto& learnt) { Store(learnt, manifest, arrays); }, model.learnt);
  if (model.pipeline) manifest["features"] = SavePipeline(*model.pipeline, arrays);
  if (!model.vocabularies.empty()) manifest["words"] = SaveVocabularies(model.vocabularies, "words.", arrays);
  if (!model.regions.empty()) manifest["regions"] = model.regions;
  if (!model.columns.empty()) manifest["columns"] = model.columns;
  return manifest;
}

std::string EncodeModel(const Model& model) {
  ModelFile file;
  file.manifest = SaveModel(model, file.arrays);
  return EncodeModelFile(file);
}

Model LoadModel(const ModelFile& file, const Path& path) {
  return ExplainUnusable(path, [&] { return LoadModel(file.manifest, file.arrays); });
}

Model LoadModel(const Path& path) { return LoadModel(ReadModelFile(InputFile(ModelPath(path))), path); }

}  // namespace fewsight
