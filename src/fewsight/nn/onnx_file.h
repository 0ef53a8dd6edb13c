// What must be known of an ONNX file without loading the runtime.
#pragma once

#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

// The other files that hold its weights, in the order of their names. None if it is not an ONNX file.
std::vector<Path> ExternalDataFiles(const Path& onnx);

}  // namespace fewsight
