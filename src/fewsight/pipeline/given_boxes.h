// A person's boxes: those of their own files, with what they accepted, drew and rejected since.
#pragma once

#include "fewsight/pipeline/answers.h"

namespace fewsight {

// Boxes that cannot be placed are added to the collection's skipped list.
Said GatherBoxes(std::span<const TableSource> given, const Source& source, Items& items, Progress& progress);

// For each photo that a person looked at, its boxes in pixels. Some may be open guesses, or guesses that were
// rejected.
using BoxesByItem = std::map<Index, std::vector<Statement>>;
BoxesByItem ResolveBoxes(const Said& said, Progress& progress);

inline bool IsRejectedBox(const Statement& box) { return box.label.empty() && !box.guess.empty(); }

// As a row of results, in which a box that teaches nothing repeats its guess.
Answer AsResult(const Statement& box);

// Puts the boxes that a person accepted or drew in an output folder in the place of their detections, and
// drops those that they rejected.
void OverruleDetections(std::vector<Answer>& results, const BoxesByItem& boxes);

// What a store must hold for a photo that has the boxes `given` from elsewhere to end up with `wanted`.
std::vector<Answer> BoxChanges(std::span<const Statement> given, std::vector<Answer> wanted);

}  // namespace fewsight
