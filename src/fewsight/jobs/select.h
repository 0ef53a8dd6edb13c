// fewsight select
#pragma once

#include "fewsight/jobs/run.h"
#include "fewsight/learn/selection/select.h"

namespace fewsight {

struct SelectJobOptions {
  Source input;
  std::vector<Path> labels;
  FeatureOptions features;
  SelectOptions selection;
};

Run Select(const SelectJobOptions& options, Progress& progress);

}  // namespace fewsight
