// From a person's labels to examples among the rows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fewsight/dataset/labels.h"
#include "fewsight/learn/propagation/weak_labels.h"
#include "fewsight/pipeline/run.h"

namespace fewsight {

struct Supervision {
  std::vector<std::string> classes;  // In natural order.
  Examples examples;
  std::vector<LabelledBag> bags;  // Labels on a whole video, or on a photo with several crops.
  std::vector<Index> rejected;    // Rows of which a person said that they are none of the classes.

  // The results, with a person's answers marked. A crop that was chosen for its photo's label is a guess.
  std::vector<Answer> Results(const Items& items, Findings findings) const;
};

// Otherwise the error names `source`.
void RequireTwoClasses(std::span<const Statement> labels, std::span<const std::string> more_classes,
                       const TableSource& source);

// Numbers the classes of `labels` and `more_classes`. A label on an item without a row is dropped with a
// note, or is an error if its class has no other.
Supervision NumberClasses(const Items& items, std::span<const Statement> labels,
                          std::vector<std::string> more_classes, Progress& progress);

}  // namespace fewsight
