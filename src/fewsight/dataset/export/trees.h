// The exports that are a folder of files.
#pragma once

#include "fewsight/dataset/export/exported.h"

namespace fewsight {

std::vector<ExportedFile> AsClassFolders(const Exported& exported);
std::vector<ExportedFile> AsVoc(const Exported& exported);
std::vector<ExportedFile> AsYolo(const Exported& exported);

}  // namespace fewsight
