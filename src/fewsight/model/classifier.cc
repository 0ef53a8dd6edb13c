// A classifier as a Model. docs/formats.md names its arrays.

#include <nlohmann/json.hpp>

#include "fewsight/base/limits.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/model/kinds.h"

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
  nlohmann::json saved = {{"kind", "prototypes"}, {"sharpness", scorer.readout.sharpness}};
  Save(scorer.embedding, saved, arrays);
  arrays.Put("prototypes", scorer.readout.centres);
  arrays.Put("readout", scorer.readout.weights);
  return saved;
}

nlohmann::json SaveScorer(const LinearScorer& scorer, ModelArrays& arrays) {
  PutScaling(scorer.scaling, arrays);
  arrays.Put("weights", scorer.weights);
  arrays.Put("offsets", scorer.offsets);
  return {{"kind", "linear"}};
}

nlohmann::json SaveScorer(const SelectedScorer& scorer, ModelArrays& arrays) {
  arrays.PutWhole("columns", scorer.encoding.columns);
  arrays.Put("centre", scorer.encoding.low);
  arrays.Put("factor", scorer.encoding.factor);
  arrays.Put("weights", scorer.weights);
  arrays.Put("offsets", scorer.offsets);
  return {{"kind", "selected"}, {"features", scorer.encoding.features}, {"steps", scorer.encoding.steps}};
}

SelectedScorer LoadSelected(const nlohmann::json& saved, const ModelArrays& arrays, Index classes) {
  Encoding encoding{.features = LoadCount(saved.at("features")), .steps = LoadCount(saved.at("steps"))};
  if (encoding.steps < 0 || encoding.steps > 1024 || encoding.features > limits::kColumns)
    throw InputError("its tables are not valid");
  encoding.columns = arrays.GetWhole("columns", kAny, encoding.features);
  encoding.low = arrays.GetVector("centre", std::ssize(encoding.columns));
  encoding.factor = arrays.GetVector("factor", std::ssize(encoding.columns));
  const Matrix& weights = arrays.Get("weights", classes, std::ssize(encoding.columns) * encoding.width());
  return {std::move(encoding), weights, arrays.GetVector("offsets", classes)};
}

decltype(Classifier::scorer) LoadScorer(const nlohmann::json& saved, const ModelArrays& arrays,
                                        Index classes) {
  if (saved.at("kind") == "selected") return LoadSelected(saved, arrays, classes);
  if (saved["kind"] == "linear") {
    const Matrix& weights = arrays.Get("weights", classes, kAny);
    return LinearScorer{GetScaling(arrays, weights.cols()), weights, arrays.GetVector("offsets", classes)};
  }
  Embedding embedding = LoadEmbedding(saved, arrays);
  const Matrix& prototypes = arrays.Get("prototypes", kAny, embedding.dimensions());
  return PrototypeScorer{
      std::move(embedding),
      {saved.at("sharpness"), prototypes, arrays.Get("readout", prototypes.rows(), classes)}};
}

}  // namespace

void Save(const Embedding& embedding, nlohmann::json& entry, ModelArrays& arrays) {
  PutScaling(embedding.scaling, arrays);
  arrays.Put("projection", embedding.projection);
  entry["roots"] = embedding.roots;
  entry["lift"] = embedding.lift;
}

Embedding LoadEmbedding(const nlohmann::json& entry, const ModelArrays& arrays) {
  const Matrix& projection = arrays.Get("projection", kAny, kAny);
  return {entry.at("roots"), GetScaling(arrays, projection.rows()), projection, entry.at("lift")};
}

void Save(const Classifier& classifier, nlohmann::json& manifest, ModelArrays& arrays) {
  manifest["scorer"] =
      std::visit([&](const auto& scorer) { return SaveScorer(scorer, arrays); }, classifier.scorer);
  std::vector<float> curves;
  for (const Logistic& curve : classifier.confidence)
    curves.insert(curves.end(), {curve.slope, curve.offset});
  arrays.Put("confidence", MatrixView(curves.data(), std::ssize(curves) / 2, 2));
}

Predictor LoadClassifier(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays) {
  const Index classes = std::ssize(model.classes);
  Classifier classifier{LoadScorer(manifest.at("scorer"), arrays, classes)};
  const Matrix& curves = arrays.Get("confidence", classes, 2);
  for (Index c = 0; c < classes; ++c) classifier.confidence.push_back({curves(c, 0), curves(c, 1)});
  return classifier;
}

Findings Predict(const Classifier& classifier, const Query& query, Progress& progress) {
  return ToFindings(classifier.Predict(*query.rows, progress), query.min_confidence.value_or(0));
}

Matrix Scores(const Classifier& classifier, const AnyMatrix& rows, Progress& /*progress*/) {
  Matrix room;
  return classifier.Probabilities(DenseView(rows, room));
}

}  // namespace fewsight
