// What an export wrote as the model's guesses. They stay guesses when those files come back as labels or
// boxes.
#pragma once

#include "fewsight/base/progress.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/results.h"

namespace fewsight {

// A hidden table beside the export, because other tools take whatever is in its folder for data. Its ids are
// the photos' paths in a tree of classes, and otherwise as the export names them. Boxes are in shares of
// 10,000, and a row without one is a photo in which nothing was found.
Path ExportedGuessesPath(const Path& exported);
inline constexpr double kGuessScale = 10'000;

// For an export, or a folder inside one. Empty if there are none.
std::vector<Answer> ReadExportedGuesses(const Path& path);

// Marks the boxes that are still as they were guessed. A photo with no others was not looked at. Returns
// whether there were any.
bool MarkExportedGuesses(Boxes& boxes, const Path& path);

void NoteExportedGuesses(const Path& path, Progress& progress);

}  // namespace fewsight
