// Putting files in place whole or not at all.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

struct OutputFile {
  std::string name;
  std::vector<std::string_view> pieces;  // Its bytes.
};

// Throws now, before the work, if `folder` cannot be made or written to. Creates nothing.
void RequireWritableFolder(const Path& folder);

// Writes all the files under temporary names, and only then renames them over any that are there.
// `before_renaming` runs in between, while no other process writes to the folder.
void ReplaceFiles(
    const Path& folder, std::span<const OutputFile> files,
    const std::function<void()>& before_renaming = [] {});

// Where a file that may hold a person's work is kept instead of being replaced: results.kept-1.csv.
Path KeptPath(const Path& path);

}  // namespace fewsight
