// A model of tags as a Model. docs/formats.md names its arrays.

#include <nlohmann/json.hpp>
#include "fewsight/model/kinds.h"

namespace fewsight {
namespace {

constexpr Index kAny = ModelArrays::kAny;

}  // namespace

void Save(const Tagger& tagger, nlohmann::json& manifest, ModelArrays& arrays) {
  const FeatureMap& map = tagger.map;
  manifest["scorer"] = {{"kernel", kKernelNames[static_cast<int>(map.kernel)]},
                        {"exclusive", tagger.exclusive},
                        {"confidence", {tagger.curve.slope, tagger.curve.offset}},
                        {"min_confidence", tagger.min_confidence}};
  arrays.Put("roots", map.roots);
  arrays.Put("centre", map.scaling.centre);
  arrays.Put("factor", map.scaling.factor);
  if (map.kernel != Kernel::kLinear) arrays.Put("landmarks", map.landmarks);
  if (map.projection.rows() > 0) arrays.Put("projection", map.projection);
  arrays.Put("weights", tagger.weights);
  arrays.Put("offsets", tagger.offsets);
  if (tagger.paper) {
    arrays.Put("metric", tagger.metric);
  } else {
    arrays.Put("priors", tagger.priors);
  }
  if (const std::optional<Citations>& known = tagger.citations) {
    arrays.Put("cited.points", known->points);
    arrays.PutWhole("cited.bags", known->bag_of);
    arrays.Put("cited.tags", known->tags);
    arrays.Put("cited.reach", known->reach);
  }
}

Predictor LoadTagger(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays) {
  const Index tags = std::ssize(model.classes);
  const nlohmann::json& saved = manifest.at("scorer");
  Tagger tagger{.offsets = arrays.GetVector("offsets", tags),
                .curve = {saved.at("confidence").at(0), saved["confidence"].at(1)},
                .min_confidence = saved.at("min_confidence"),
                .exclusive = saved.at("exclusive"),
                .paper = model.method == Method::kPaper};
  const auto kernel = FindNamed<Kernel>(kKernelNames, saved.at("kernel").get<std::string>());
  if (!kernel || tags == 0) throw InputError("its kernel is unknown, or it has no tags");
  FeatureMap& map = tagger.map;
  map.kernel = *kernel;
  map.roots = arrays.GetVector("roots", kAny);
  map.scaling = {arrays.GetVector("centre", map.features()), arrays.GetVector("factor", map.features())};
  if (map.kernel != Kernel::kLinear) map.landmarks = arrays.Get("landmarks", kAny, map.features());
  if (arrays.by_name.contains("projection")) map.projection = arrays.Get("projection", map.inputs(), kAny);
  tagger.weights = arrays.Get("weights", tags, map.dimensions());
  if (!tagger.paper) {
    tagger.priors = arrays.GetVector("priors", tags);
    return tagger;
  }
  tagger.metric = arrays.Get("metric", kAny, map.dimensions());
  if (arrays.by_name.contains("cited.points")) {
    Citations& known = tagger.citations.emplace();
    known.points = arrays.Get("cited.points", kAny, tagger.metric.rows());
    known.reach = arrays.GetVector("cited.reach", kAny);
    known.bag_of = arrays.GetWhole("cited.bags", known.points.rows(), std::ssize(known.reach));
    known.tags = arrays.GetSparse("cited.tags", std::ssize(known.reach), tags);
  }
  return tagger;
}

void Withhold(std::span<const Bag> bags, float min_confidence, Predictions& answers) {
  for (const Bag& bag : bags) {
    for (const Index row : bag.rows) {
      if (answers.classes[row] != kNoTag && answers.confidence[row] < min_confidence)
        std::tie(answers.classes[row], answers.confidence[row]) =
            std::pair(kNoTag, 1 - answers.confidence[row]);
    }
  }
}

Findings Predict(const Tagger& tagger, const Query& query, Progress& progress) {
  std::vector<Bag> alone;
  for (Index row = 0; query.bags.empty() && row < query.rows->rows(); ++row) alone.push_back({.rows = {row}});
  const std::span<const Bag> bags = query.bags.empty() ? alone : query.bags;
  Matrix room;
  Predictions answers;
  tagger.Predict(DenseView(*query.rows, room), bags, answers, progress);
  Withhold(bags, query.min_confidence.value_or(tagger.min_confidence), answers);
  return ToFindings(answers, 0);
}

Matrix Scores(const Tagger& tagger, const AnyMatrix& rows, Progress& progress) {
  Matrix room;
  return tagger.Probabilities(DenseView(rows, room), CountUpTo(rows.rows()), progress);
}

}  // namespace fewsight
