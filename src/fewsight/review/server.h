// The page, served to this machine alone.
#pragma once

#include <functional>
#include <string>

#include "fewsight/review/options.h"

namespace fewsight {

// Without `out`, the input is an output folder. Calls `ready` with the page's address, and serves it until
// `progress` is cancelled.
void Review(const ReviewOptions& options, const Path& out,
            const std::function<void(const std::string&)>& ready, Progress& progress);

}  // namespace fewsight
