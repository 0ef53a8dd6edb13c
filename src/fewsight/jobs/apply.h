// fewsight apply
#pragma once

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct ApplyOptions {
  Path model;
  std::shared_ptr<const Model> loaded;  // If it is in memory. `model` then only names it.
  Source input;
  std::vector<Path> networks;  // Where the model's ONNX files or weights are now, if they have moved.
  TableSource bags;            // id,bag, for a model of tags.
  std::optional<float> min_confidence;  // By default 0, or what the model says.
};

void VisitOptions(ApplyOptions& options, OptionVisitor& visitor);

Run Apply(const ApplyOptions& given, Progress& progress);

}  // namespace fewsight
