// What score and info print, for people or as JSON.
#pragma once

#include <string>

#include "fewsight/features/model.h"
#include "fewsight/jobs/score.h"

namespace fewsight {

std::string FormatScores(const Scores& scores, bool as_json);
std::string FormatModelInfo(const InputFile& source, bool as_json);

}  // namespace fewsight
