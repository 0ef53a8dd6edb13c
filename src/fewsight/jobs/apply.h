// fewsight apply
#pragma once

#include "fewsight/jobs/run.h"

namespace fewsight {

struct ApplyOptions {
  Path model;
  Source input;
  std::vector<Path> networks;  // Where the model's ONNX files or weights are now, if they have moved.
  float min_confidence = 0;
};

Run Apply(const ApplyOptions& options, Progress& progress);

}  // namespace fewsight
