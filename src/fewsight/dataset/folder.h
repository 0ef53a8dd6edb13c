// Finding the images under a folder.
#pragma once

#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/records.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct ListedFile {
  std::string id;  // The path below the folder, as valid UTF-8.
  Path path;
};

struct Listing {
  std::vector<ListedFile> images;  // And videos, in the natural order of their ids.
  std::vector<Skipped> skipped;    // Pictures that we cannot read, such as camera RAW, and closed folders.
  Index others = 0;                // Files that are not pictures: tables, sidecars, notes.
};

// Searches a folder recursively, following links but entering no folder twice; or lists one file. Hidden
// entries and the housekeeping folders of operating systems are passed over.
Listing ListImages(const Path& root, Progress& progress);

}  // namespace fewsight
