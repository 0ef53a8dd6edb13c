// What the classifiers learn from and what they answer.
#pragma once

#include <vector>

#include "fewsight/base/index.h"

namespace fewsight {

// Labelled rows. Classes count from 0.
struct Examples {
  std::vector<Index> rows;
  std::vector<int> classes;
  int class_count = 0;

  Index size() const { return std::ssize(rows); }

  void Add(Index row, int of_class) {
    rows.push_back(row);
    classes.push_back(of_class);
  }

  std::vector<float> CountByClass() const {
    std::vector<float> counts(class_count);
    for (const int c : classes) ++counts[c];
    return counts;
  }
};

// For each row, its class and the probability that this is right.
struct Predictions {
  std::vector<int> classes;
  std::vector<float> confidence;

  // Puts the person's labels in the place of the model's answers.
  void Overrule(const Examples& examples) {
    for (Index i = 0; i < examples.size(); ++i) {
      classes[examples.rows[i]] = examples.classes[i];
      confidence[examples.rows[i]] = 1;
    }
  }
};

}  // namespace fewsight
