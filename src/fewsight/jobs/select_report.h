// The report of select.
#pragma once

#include <span>
#include <string>

#include "fewsight/learn/selection/select.h"
#include "fewsight/report/subject.h"

namespace fewsight {

// `names` are those of the selected features.
std::string RenderSelectionReport(const Subject& subject, const Selection& selection,
                                  std::span<const std::string> names, Progress& progress);

}  // namespace fewsight
