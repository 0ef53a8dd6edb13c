// Keywords such as "beach", which stand among the names but are nobody.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/bags/left_out.h"

namespace fewsight {

// What the faces say, each without its own photo.
struct FaceEvidence {
  const SparseMatrix& candidates;  // rows x tags: the tags of each row's bag.
  std::span<const float>
      ratios;  // For its entries: how much likelier the row is under that tag than among all.
  std::span<const float> frequencies;  // For each tag, its share of the rows.
  std::span<const int> likeliest;      // For each row, of all tags and any further class. May be empty.
};

// In rising order. A tag that a person gave to a face is never among them.
std::vector<int> FindFaceless(const Bags& bags, const LeftOutRidge& ridge, const FaceEvidence& evidence,
                              const Predictions& answers);

}  // namespace fewsight
