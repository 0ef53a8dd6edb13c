// What an export wrote as the model's guesses. They stay guesses when those files come back as labels or
// boxes.
#pragma once

#include <set>

#include "fewsight/base/progress.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/results.h"

namespace fewsight {

// A hidden table beside the export, because other tools take whatever is in its folder for data. Its ids are
// the photos' paths in a tree of classes, and otherwise as the export names them. Boxes are in shares of
// 10,000, and a row without one is a photo in which nothing was found.
Path ExportedGuessesPath(const Path& exported);
inline constexpr double kGuessScale = 10'000;

// Of the files in a tree of classes, by their paths in it, those that are where the model's guess put them.
// It says so.
std::set<std::string> GuessedInTree(const Path& root, const std::set<std::string>& files, Progress& progress);

// Marks the boxes that are still as they were guessed. A photo with no others was not looked at. It says so.
void MarkExportedGuesses(Boxes& boxes, const Path& path, Progress& progress);

}  // namespace fewsight
