// The report of tag, and of applying its model.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/learn/examples.h"
#include "fewsight/report/subject.h"

namespace fewsight {

// The tags of a bag that went to none of its rows.
struct UnusedTags {
  std::string bag;
  Index item = 0;  // Its photo.
  std::vector<int> tags;
};

struct TagFindings {
  std::span<const std::string> tags;
  const Predictions& answers;
  bool faces = false;
  std::function<Image(Index item, int side)> whole_picture;  // Empty for a matrix.
  std::vector<UnusedTags> unused;
  std::span<const std::vector<Index>> strangers;
};

std::string RenderTagReport(const Subject& subject, const TagFindings& findings, Progress& progress);

}  // namespace fewsight
