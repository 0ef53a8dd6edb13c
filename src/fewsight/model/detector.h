// A detector in a model file. docs/formats.md names the arrays.
#pragma once

#include <string>

#include "fewsight/detect/detector.h"
#include "fewsight/formats/model_file.h"

namespace fewsight {

std::string EncodeDetector(const Detector& detector);

inline bool IsDetector(const ModelFile& file) {
  return file.manifest.value("kind", nlohmann::json()) == "detector";
}
Detector LoadDetector(const ModelFile& file, const Path& path);

}  // namespace fewsight
