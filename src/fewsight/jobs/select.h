// fewsight select
#pragma once

#include "fewsight/learn/selection/select.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct SelectJobOptions {
  Source input;
  std::vector<Path> labels;
  FeatureOptions features;
  SelectOptions selection;
};

Run Select(const SelectJobOptions& options, Progress& progress);

}  // namespace fewsight
