// What score prints, for people or as JSON.
#pragma once

#include "fewsight/jobs/score.h"

namespace fewsight {

std::string FormatScores(const Scores& scores, bool as_json);

}  // namespace fewsight
