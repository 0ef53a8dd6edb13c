// Which features a classifier needs, and how well it does with them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fewsight/learn/classifier.h"
#include "fewsight/math/metrics.h"

namespace fewsight {

struct SelectOptions {
  bool intersection = false;  // The kernel; otherwise linear.
  std::optional<Index> keep;  // By default those that both halves confirm, and at most half of all.
  std::uint64_t seed = 0;
};

struct CurvePoint {
  Index kept = 0;
  Tally right;
};

struct Selection {
  Classifier model;
  std::vector<Index> features;  // Most important first.
  std::vector<float> weights;   // For each of them; the first is 1.
  // On rows that neither the selection nor the SVM saw. Both are empty if a class has only one row.
  std::vector<CurvePoint> curve;  // From one feature to all.
  Tally right;                    // With the number that was asked for, or by default.
};

// For the intersection kernel it must not be negative.
inline bool MayStaySparse(const SparseMatrix& data, const SelectOptions& options) {
  return !options.intersection || std::ranges::none_of(data.values, [](float value) { return value < 0; });
}

// One SVM for each class against the rest, or one for two classes.
Selection SelectFeatures(const AnyMatrix& data, const Examples& examples, const SelectOptions& options,
                         Progress& progress);

}  // namespace fewsight
