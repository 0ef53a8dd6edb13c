// A vocabulary tree (Nister and Stewenius, 2006): k-means within k-means, by cosine. Its leaves are words.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/base/random.h"
#include "fewsight/math/matrix.h"

namespace fewsight {

// Only a descriptor's direction counts, so a byte a value is enough.
class KMeansTree {
 public:
  static constexpr Index kBranches = 32;

  // Nodes are numbered level by level, from the root. `centres` has a row for each, as RoundToBytes gives
  // them. Throws an input error if `children` does not describe a tree.
  KMeansTree(BasicMatrix<std::int8_t> centres, std::vector<int> children);

  const BasicMatrix<std::int8_t>& centres() const { return centres_; }
  const std::vector<int>& children() const { return children_; }
  Index words() const { return words_; }

  // Goes to the nearest child at each level. Runs on the calling thread.
  int Word(std::span<const std::int8_t> descriptor) const;

 private:
  struct Node {
    Index first_child = 0;
    Matrix children;  // A unit column for each; empty for a leaf.
    int word = 0;
  };

  BasicMatrix<std::int8_t> centres_;
  std::vector<int> children_;
  std::vector<Node> nodes_;
  int words_ = 0;
};

// About `words` leaves, of which each branch gets its share by its points. Each point has `width` values.
KMeansTree FitKMeansTree(std::vector<const std::int8_t*> points, Index width, Index words, Random& random,
                         const Progress& progress);

}  // namespace fewsight
