// One spelling of a path, to compare it or to use it as a key.
#pragma once

#include "fewsight/formats/file.h"

namespace fewsight {

// Absolute, without links or a last slash. It need not exist, and an empty one stays empty.
inline Path Canonical(const Path& path) {
  return path.empty()
             ? path
             : (std::filesystem::weakly_canonical(std::filesystem::absolute(path)) / "").parent_path();
}

}  // namespace fewsight
