// fewsight features
#pragma once

#include "fewsight/pipeline/items.h"

namespace fewsight {

struct DescribeOptions {
  Source input;
  FeatureOptions features;
};

void VisitOptions(DescribeOptions& options, OptionVisitor& visitor);

Items Describe(const DescribeOptions& options, Progress& progress);

// Writes `path`, a .npy file, with NAME.ids.csv beside it, and NAME.skipped.csv if something could not be
// read.
void SaveFeatures(const Items& items, const Path& path, Progress& progress);

// Throws now, before the work, if SaveFeatures could not write to `path`, or would replace `input`.
void RequireFeaturesPath(const Path& path, const Path& input);

}  // namespace fewsight
