// What score and info print, for people or as JSON.
#pragma once

#include <string>

#include "fewsight/jobs/score.h"
#include "fewsight/model/model.h"

namespace fewsight {

std::string FormatScores(const Scores& scores, bool as_json);
std::string FormatModelInfo(const InputFile& source, bool as_json);

}  // namespace fewsight
