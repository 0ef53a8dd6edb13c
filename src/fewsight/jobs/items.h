// From INPUT to a matrix with a row for each item that could be read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/features/recipe.h"
#include "fewsight/io/collection.h"
#include "fewsight/learn/examples.h"
#include "fewsight/report/subject.h"

namespace fewsight {

struct Items {
  Collection collection;         // Its matrix has moved to `features`; its skipped list is complete.
  std::optional<Recipe> recipe;  // For images.
  Matrix features;
  std::vector<Index> item_of_row;  // Rising.
  std::vector<std::string> ids;    // For each row.
  Index listed = 0;                // The first rows are INPUT's; the others are examples from elsewhere.

  // It refers to this object.
  Subject AsSubject(const std::string& method) const;
};

// Chooses the features by `options`, and says which.
Items DescribeCollection(Collection collection, const FeatureOptions& options, Progress& progress);
Items DescribeCollection(Collection collection, std::optional<Recipe> recipe, Progress& progress);

struct Supervision {
  std::vector<std::string> classes;  // In natural order.
  Examples examples;
};

// Numbers the classes of `labels` and `more_classes`. A label on an unreadable image is dropped with a note,
// or is an error if its class has no other.
Supervision NumberClasses(const Items& items, const std::map<Index, std::string>& labels,
                          std::vector<std::string> more_classes, Progress& progress);

}  // namespace fewsight
