// A model of any kind.
#pragma once

#include <string>
#include <variant>

#include "fewsight/detect/detector.h"
#include "fewsight/model/model.h"

namespace fewsight {

using AnyModel = std::variant<Model, Detector>;

AnyModel LoadAnyModel(const InputFile& source);
std::string EncodeAnyModel(const AnyModel& model);

// Null if it was learnt on a matrix.
const FeaturePipeline* PipelineOf(const AnyModel& model);

}  // namespace fewsight
