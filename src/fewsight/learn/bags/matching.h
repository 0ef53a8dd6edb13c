// Which row of a bag each tag is on, softly: belief propagation, with rates that are learnt on the way.
#pragma once

#include <span>
#include <vector>

#include "fewsight/learn/bags/bags.h"
#include "fewsight/learn/examples.h"
#include "fewsight/math/sparse.h"

namespace fewsight {

// The rows of the bags count 0, 1, ... through the bags in their order.
class Matching {
 public:
  // It starts from the bags' sizes alone.
  explicit Matching(const Bags& bags);

  // rows x tags: for each tag of a row's bag, the probability that the row has it.
  const SparseMatrix& shares() const { return shares_; }

  // `ratios` has the entries of shares(): how much likelier the row is under that tag than among all.
  // `strays` has the same for each row's having none.
  void Update(std::span<const float> ratios, std::span<const float> strays);

  Predictions Decide() const;

 private:
  // Returns the sum over its tags of the probability that no row has it.
  double Propagate(const Bag& bag, std::span<const float> ratios, std::span<const float> strays);
  double PropagateAll(std::span<const float> ratios, std::span<const float> strays);

  const Bags& bags_;
  SparseMatrix shares_;
  double slots_ = 0;     // Tags, summed over the bags that have rows.
  double surplus_ = 0;   // The share of them that cannot all have a row.
  double absent_ = 0.1;  // The share of them that have none.
  double repeat_ = 0;    // The Poisson rate of a tag's rows.
  double stray_ = 0.1;   // Rows without a tag, in a bag.
};

}  // namespace fewsight
