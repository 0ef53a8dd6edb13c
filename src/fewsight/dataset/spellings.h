// One class, typed in several ways.
#pragma once

#include <span>
#include <string>

#include "fewsight/base/progress.h"

namespace fewsight {

// Rewrites names that are the same but for how accents or blanks are encoded, or for capitals as in fox, Fox
// and FOX, in their commonest form. Capitals still tell apart names of one or two letters, and those like
// AaBb.
void UnifySpellings(std::span<std::string* const> names, Progress& progress);

}  // namespace fewsight
