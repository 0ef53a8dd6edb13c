// The visual words that were learnt from a collection.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "fewsight/features/extractor.h"
#include "fewsight/features/words/local.h"
#include "fewsight/math/kmeans_tree.h"

namespace fewsight {

struct Vocabulary {
  const WordKind* kind = nullptr;
  std::shared_ptr<const KMeansTree> tree;
};

using Vocabularies = std::vector<Vocabulary>;

nlohmann::json SaveVocabularies(const Vocabularies& vocabularies, const std::string& prefix,
                                ModelArrays& arrays);
Vocabularies LoadVocabularies(const nlohmann::json& saved, const std::string& prefix,
                              const ModelArrays& arrays);

// Words as a dense row, for the jobs other than topics: for each kind, the roots of the counts at length
// `weight`.
std::unique_ptr<Extractor> MakeWordHistograms(Vocabularies vocabularies);

}  // namespace fewsight
