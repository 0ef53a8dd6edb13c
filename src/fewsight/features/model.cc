#include "fewsight/features/model.h"

#include "fewsight/base/error.h"
#include "fewsight/io/model_file.h"
#include "fewsight/io/text.h"

namespace fewsight {
namespace {

constexpr Index kAny = ModelArrays::kAny;

void PutScaling(const ColumnScaling& scaling, ModelArrays& arrays) {
  arrays.Put("centre", scaling.centre);
  arrays.Put("factor", scaling.factor);
}

ColumnScaling GetScaling(const ModelArrays& arrays, Index features) {
  return {arrays.GetVector("centre", features), arrays.GetVector("factor", features)};
}

nlohmann::json SaveScorer(const PrototypeScorer& scorer, ModelArrays& arrays) {
  PutScaling(scorer.embedding.scaling, arrays);
  arrays.Put("projection", scorer.embedding.projection);
  arrays.Put("prototypes", scorer.readout.centres);
  arrays.Put("readout", scorer.readout.weights);
  return {{"kind", "prototypes"},
          {"roots", scorer.embedding.roots},
          {"lift", scorer.embedding.lift},
          {"sharpness", scorer.readout.sharpness}};
}

nlohmann::json SaveScorer(const LinearScorer& scorer, ModelArrays& arrays) {
  PutScaling(scorer.scaling, arrays);
  arrays.Put("weights", scorer.weights);
  arrays.Put("offsets", scorer.offsets);
  return {{"kind", "linear"}};
}

std::variant<PrototypeScorer, LinearScorer> LoadScorer(const nlohmann::json& saved, const ModelArrays& arrays,
                                                       Index classes) {
  if (saved.at("kind") == "linear") {
    const Matrix& weights = arrays.Get("weights", classes, kAny);
    return LinearScorer{GetScaling(arrays, weights.cols()), weights, arrays.GetVector("offsets", classes)};
  }
  const Matrix& projection = arrays.Get("projection", kAny, kAny);
  const Matrix& prototypes = arrays.Get("prototypes", kAny, projection.cols());
  return PrototypeScorer{
      {saved.at("roots"), GetScaling(arrays, projection.rows()), projection, saved.at("lift")},
      {saved.at("sharpness"), prototypes, arrays.Get("readout", prototypes.rows(), classes)}};
}

}  // namespace

Model LoadModel(const nlohmann::json& manifest, const ModelArrays& arrays) {
  if (manifest.at("kind") != "classifier")
    throw InputError("its kind is {}", Quote(manifest["kind"].get<std::string>()));
  Model model{.method = manifest.at("method"),
              .classes = manifest.at("classes"),
              .items = manifest.at("items"),
              .labels = manifest.at("labels"),
              .columns = manifest.value("columns", std::vector<std::string>()),
              .crops = manifest.at("crops")};
  const Index classes = std::ssize(model.classes);
  model.classifier.scorer = LoadScorer(manifest.at("scorer"), arrays, classes);
  const Matrix& curves = arrays.Get("confidence", classes, 2);
  for (Index c = 0; c < classes; ++c) model.classifier.confidence.push_back({curves(c, 0), curves(c, 1)});
  if (manifest.contains("features")) model.recipe = LoadRecipe(manifest["features"], arrays);
  const Index features = model.classifier.features();
  if ((model.recipe && model.recipe->size() != features) ||
      (!model.columns.empty() && std::ssize(model.columns) != features)) {
    throw InputError("its features do not fit its arrays");
  }
  return model;
}

nlohmann::json SaveModel(const Model& model, ModelArrays& arrays) {
  nlohmann::json manifest = {{"kind", "classifier"}, {"method", model.method}, {"classes", model.classes},
                             {"items", model.items}, {"labels", model.labels}, {"crops", model.crops}};
  manifest["scorer"] =
      std::visit([&](const auto& scorer) { return SaveScorer(scorer, arrays); }, model.classifier.scorer);
  std::vector<float> curves;
  for (const Logistic& curve : model.classifier.confidence)
    curves.insert(curves.end(), {curve.slope, curve.offset});
  arrays.Put("confidence", MatrixView(curves.data(), std::ssize(curves) / 2, 2));
  if (model.recipe) manifest["features"] = SaveRecipe(*model.recipe, arrays);
  if (!model.columns.empty()) manifest["columns"] = model.columns;
  return manifest;
}

std::string EncodeModel(const Model& model) {
  ModelFile file;
  file.manifest = SaveModel(model, file.arrays);
  return EncodeModelFile(file);
}

Model LoadModel(const Path& path) {
  const ModelFile file = ReadModelFile(ModelPath(path));
  try {
    return LoadModel(file.manifest, file.arrays);
  } catch (const std::exception& error) {
    throw InputError(
        "{}: is not a model that this fewsight can use: {}. Learn it again, or upgrade fewsight.",
        path.string(), error.what());
  }
}

}  // namespace fewsight
