// YOLO's text files, and the names of their classes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/dataset/boxes.h"

namespace fewsight {

// From data.yaml, classes.txt or obj.names, in the folder or up to two above it. Empty if there is none.
std::vector<std::string> FindYoloNames(const Path& folder);

// A class without a name is called by its number.
void ReadYolo(const InputFile& file, const std::string& id, std::span<const std::string> names,
              std::vector<Annotation>& out);

}  // namespace fewsight
