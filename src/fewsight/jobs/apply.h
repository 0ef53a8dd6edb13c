// fewsight apply
#pragma once

#include "fewsight/jobs/run.h"

namespace fewsight {

struct ApplyOptions {
  Path model;
  Path input;
  float min_confidence = 0;
};

Run Apply(const ApplyOptions& options, Progress& progress);

}  // namespace fewsight
