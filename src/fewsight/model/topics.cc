#include "fewsight/model/topics.h"

#include <nlohmann/json.hpp>

#include "fewsight/model/classifier.h"

namespace fewsight {
namespace {

std::string Name(std::size_t part, const char* array) { return fmt::format("part.{}.{}", part, array); }

}  // namespace

void Store(const TopicScorer& scorer, nlohmann::json& manifest, ModelArrays& arrays) {
  if (scorer.embedding) Store(*scorer.embedding, manifest["embedding"], arrays);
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

TopicScorer LoadTopicScorer(const nlohmann::json& manifest, const ModelArrays& arrays, Index topics) {
  TopicScorer scorer{.paper = manifest.at("method") == "paper",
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

}  // namespace fewsight
