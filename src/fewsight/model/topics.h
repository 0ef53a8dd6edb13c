// A model of topics in a model file. docs/formats.md names the arrays.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fewsight/formats/model_arrays.h"
#include "fewsight/learn/topics/scorer.h"

namespace fewsight {

void Store(const TopicScorer& scorer, nlohmann::json& manifest, ModelArrays& arrays);
TopicScorer LoadTopicScorer(const nlohmann::json& manifest, const ModelArrays& arrays, Index topics);

}  // namespace fewsight
