#include "fewsight/model/model.h"

#include "fewsight/base/text.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/model/as_features.h"
#include "fewsight/model/kinds.h"

namespace fewsight {
namespace {

// In the order of ModelKind. The model has all but its predictor.
constexpr Predictor (*kLoaders[])(const Model&, const nlohmann::json&, const ModelArrays&) = {
    LoadClassifier, LoadTopicScorer, LoadTagger, LoadDetector};
static_assert(std::size(kLoaders) == std::variant_size_v<Predictor> &&
              std::size(kLoaders) == std::size(kModelKindNames));

template <class Enum>
Enum LoadNamed(std::span<const std::string_view> names, const std::string& name, const char* what) {
  if (const std::optional<Enum> value = FindNamed<Enum>(names, name)) return *value;
  throw InputError("its {} is {}", what, Quote(name));
}

// Of the kinds that take rows.
void AddInfo(const auto& /*predictor*/, const Model& model, nlohmann::ordered_json& info) {
  info.update({{"dimensions", model.features()}, {"crops", model.input.crops}});
}

}  // namespace

Index Model::features() const {
  return std::visit([](const auto& own) { return own.features(); }, predictor);
}

nlohmann::ordered_json Model::Info() const {
  nlohmann::ordered_json info = {
      {"kind", NameOf(kind())}, {"method", NameOf(method)},
      {"classes", classes},     {"features", input.pipeline ? input.pipeline->name : "matrix"},
      {"items", items},         {"labels", labels}};
  std::visit([&](const auto& own) { AddInfo(own, *this, info); }, predictor);
  return info;
}

Findings Model::Predict(const Query& query, Progress& progress) const {
  Require(kind() == ModelKind::kDetector ? query.photo != nullptr : query.rows != nullptr,
          "a detector needs a photo, and other models need rows");
  return std::visit([&](const auto& own) { return fewsight::Predict(own, query, progress); }, predictor);
}

Matrix Model::Scores(const AnyMatrix& rows, Progress& progress) const {
  return std::visit([&](const auto& own) { return fewsight::Scores(own, rows, progress); }, predictor);
}

Model LoadModel(const nlohmann::json& manifest, const ModelArrays& arrays) {
  const auto kind = LoadNamed<int>(kModelKindNames, manifest.at("kind"), "kind");
  Model model{.method = LoadNamed<Method>(kMethodNames, manifest.at("method"), "method"),
              .classes = manifest.at("classes"),
              .items = LoadCount(manifest.at("items")),
              .labels = LoadCount(manifest.at("labels")),
              .input = {.columns = manifest.value("columns", std::vector<std::string>()),
                        .crops = manifest.value("crops", false),
                        .regions = LoadNamed<RegionKind>(kFoundRegionNames, manifest.value("regions", ""),
                                                         "kind of regions")}};
  InputSpec& input = model.input;
  if (manifest.contains("features"))
    input.pipeline = LoadPipeline(manifest["features"], arrays, kModelsAsFeatures);
  if (manifest.contains("words")) input.vocabularies = LoadVocabularies(manifest["words"], "words.", arrays);
  model.predictor = kLoaders[kind](model, manifest, arrays);

  const Index features = model.features();
  const bool only_words = input.pipeline && input.pipeline->size() == 0 && !input.vocabularies.empty();
  if (model.kind() != ModelKind::kDetector &&
      ((input.pipeline && !only_words && input.pipeline->size() != features) ||
       (!input.columns.empty() && std::ssize(input.columns) != features)))
    throw InputError("its features do not fit its arrays");
  return model;
}

nlohmann::json SaveModel(const Model& model, ModelArrays& arrays) {
  const InputSpec& input = model.input;
  nlohmann::json manifest = {{"kind", NameOf(model.kind())},
                             {"method", NameOf(model.method)},
                             {"classes", model.classes},
                             {"items", model.items},
                             {"labels", model.labels}};
  std::visit([&](const auto& own) { Save(own, manifest, arrays); }, model.predictor);
  if (model.kind() != ModelKind::kDetector) manifest["crops"] = input.crops;
  if (input.pipeline) manifest["features"] = SavePipeline(*input.pipeline, arrays);
  if (!input.vocabularies.empty()) manifest["words"] = SaveVocabularies(input.vocabularies, "words.", arrays);
  if (input.regions != RegionKind::kWhole)
    manifest["regions"] = kFoundRegionNames[static_cast<int>(input.regions)];
  if (!input.columns.empty()) manifest["columns"] = input.columns;
  return manifest;
}

std::string EncodeModel(const Model& model) {
  ModelFile file;
  file.manifest = SaveModel(model, file.arrays);
  return EncodeModelFile(file);
}

Model LoadModel(const InputFile& file) {
  const ModelFile read = ReadModelFile(file);
  try {
    return LoadModel(read.manifest, read.arrays);
  } catch (const std::exception& error) {
    throw InputError(
        "{}: is not a model that this fewsight can use: {}. Learn it again, or upgrade fewsight.",
        file.name(), error.what());
  }
}

Model LoadModel(const Path& path) { return LoadModel(InputFile(ModelPath(path))); }

}  // namespace fewsight
