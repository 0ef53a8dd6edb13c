// An output folder, read back.
#pragma once

#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/dataset/run_record.h"

namespace fewsight {

// Throws unless a job wrote into `folder`.
RunRecord RecordOf(const Path& folder);

// Where that job's INPUT is, or an error that ends with `remedy`.
Path InputOf(const RunRecord& record, const Path& folder, std::string_view remedy);

}  // namespace fewsight
