// A model of topics as a Model. docs/formats.md names its arrays.

#include <nlohmann/json.hpp>

#include "fewsight/model/kinds.h"

namespace fewsight {
namespace {

std::string Name(std::size_t part, const char* array) { return fmt::format("part.{}.{}", part, array); }

std::vector<Channel> Prepare(const TopicScorer& scorer, const AnyMatrix& rows) {
  Matrix room;
  if (scorer.parts[0].components.is_dense()) return scorer.Prepare({.vectors = DenseView(rows, room)});
  if (std::ranges::any_of(rows.values(), [](float value) { return value < 0; }))
    throw InputError("Negative values in X: the model was learnt on counts. Give it counts.");
  return scorer.Prepare({.words = {rows.is_dense() ? ToSparse(rows.dense) : rows.sparse}});
}

}  // namespace

void Save(const TopicScorer& scorer, nlohmann::json& manifest, ModelArrays& arrays) {
  if (scorer.embedding) Save(*scorer.embedding, manifest["embedding"], arrays);
  manifest["contrast"] = scorer.has_contrast;
  arrays.Put("offset", scorer.offset);
  arrays.Put("threshold", scorer.threshold);
  for (std::size_t p = 0; p < scorer.parts.size(); ++p) {
    const auto& [idf, components, gain] = scorer.parts[p];
    manifest["parts"].push_back(components.is_dense() ? "vectors" : "words");
    arrays.Put(Name(p, "gain"), gain);
    if (components.is_dense()) {
      arrays.Put(Name(p, "components"), components.dense);
    } else {
      arrays.Put(Name(p, "idf"), idf);
      arrays.Put(Name(p, "components"), components.sparse);
    }
  }
}

Predictor LoadTopicScorer(const Model& model, const nlohmann::json& manifest, const ModelArrays& arrays) {
  const Index topics = std::ssize(model.classes);
  TopicScorer scorer{.paper = model.method == Method::kPaper,
                     .has_contrast = manifest.at("contrast"),
                     .offset = arrays.GetVector("offset", topics),
                     .threshold = arrays.GetVector("threshold", topics)};
  if (manifest.contains("embedding")) scorer.embedding = LoadEmbedding(manifest["embedding"], arrays);
  for (const nlohmann::json& kind : manifest.at("parts")) {
    const std::size_t p = scorer.parts.size();
    TopicScorer::Part& part = scorer.parts.emplace_back();
    part.gain = arrays.GetVector(Name(p, "gain"), topics);
    if (kind == "vectors" && p == 0) {
      part.components.dense =
          arrays.Get(Name(p, "components"), topics,
                     scorer.embedding ? scorer.embedding->dimensions() : ModelArrays::kAny);
    } else {
      part.idf = arrays.GetVector(Name(p, "idf"), ModelArrays::kAny);
      part.components.sparse = arrays.GetSparse(Name(p, "components"), topics, std::ssize(part.idf));
    }
  }
  if (scorer.parts.empty()) throw InputError("it has no parts");
  return scorer;
}

Findings ToFindings(const TopicScorer& scorer, const TopicAnswers& answers, float min_confidence) {
  Findings findings;
  for (Index row = 0; row < std::ssize(answers.topics); ++row) {
    const std::vector<Membership>& shown = answers.topics[row];
    const float first = answers.confidence[row];
    if (shown.empty() || first < min_confidence)
      findings.push_back({.row = row, .confidence = shown.empty() ? first : 1 - first});
    for (const Membership& membership : shown) {
      const float confidence = &membership == shown.data()
                                   ? first
                                   : std::clamp(scorer.Confidence(membership), std::min(0.5F, first), first);
      if (confidence >= min_confidence)
        findings.push_back({.row = row, .label = membership.topic, .confidence = confidence});
    }
  }
  return findings;
}

Findings Predict(const TopicScorer& scorer, const Query& query, Progress& progress) {
  return ToFindings(scorer, scorer.Place(Prepare(scorer, *query.rows), progress),
                    query.min_confidence.value_or(0));
}

Matrix Scores(const TopicScorer& scorer, const AnyMatrix& rows, Progress& /*progress*/) {
  return scorer.Interferences(Prepare(scorer, rows));
}

}  // namespace fewsight
