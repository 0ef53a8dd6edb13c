// fewsight select
#pragma once

#include "fewsight/learn/selection/select.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct SelectJobOptions {
  Source input;
  std::vector<TableSource> labels;
  FeatureOptions features;
  SelectOptions selection;
};

void VisitOptions(SelectJobOptions& options, OptionVisitor& visitor);

Run Select(const SelectJobOptions& given, Progress& progress);

}  // namespace fewsight
