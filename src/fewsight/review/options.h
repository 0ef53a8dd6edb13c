// fewsight review
#pragma once

#include <functional>
#include <memory>

#include "fewsight/pipeline/run.h"

namespace fewsight {

struct ReviewOptions {
  Source input;  // A collection, or an output folder.
  FeatureOptions features;
  int port = 0;  // By default any that is free.
  bool browser = true;
};

// Runs the job that a record describes. The pipeline is null for a matrix.
using RepeatJob = std::function<Run(const RunRecord&, std::shared_ptr<const FeaturePipeline>, Progress&)>;

}  // namespace fewsight
