// The model of tags, which names the rows of new bags.
#pragma once

#include <optional>
#include <span>

#include "fewsight/learn/bags/bags.h"
#include "fewsight/learn/bags/citation.h"
#include "fewsight/learn/bags/feature_map.h"
#include "fewsight/learn/examples.h"
#include "fewsight/math/logistic.h"

namespace fewsight {

struct Tagger {
  FeatureMap map;
  Matrix weights;              // tags x the map's dimensions.
  std::vector<float> offsets;  // For each tag.
  // By default, the log of how common each tag is, as far as that helps to choose among them. Whether a row
  // is any of them does not depend on it.
  std::vector<float> priors;
  // By default, of the best score: whether the row is any of the tags. In the paper's method, of its lead
  // over the second: whether it is that tag.
  Logistic curve;
  float min_confidence = 0;  // Below it, too many strangers would get a name.
  bool exclusive = false;
  bool paper = false;
  Matrix metric;  // The paper's L, or a smaller factor of the same L L', with a row for each column.
  std::optional<Citations> citations;  // The paper's, unless tags are exclusive.

  Index features() const { return map.features(); }

  // Into the learnt metric: distances between the results are those of the method.
  Matrix Transform(MatrixView values, const Progress& progress) const;

  // rows x tags: the probability that each row is each tag. A row's may sum to less than 1.
  Matrix Probabilities(MatrixView values, std::span<const Index> rows, const Progress& progress) const;

  // Sets the best guess for each row of the bags. With exclusive tags, a bag's own count as taken, and a row
  // whose best went to a likelier one gets its next.
  void Predict(MatrixView values, std::span<const Bag> bags, Predictions& out, Progress& progress) const;

  // bags x tags: how likely each tag is somewhere in each bag.
  Matrix ScoreBags(MatrixView values, std::span<const Bag> bags, Progress& progress) const;
};

struct Tagged {
  Tagger model;
  Predictions answers;  // For each row of a bag: its tag or kNoTag, and the confidence in that.
  std::vector<std::vector<Index>>
      strangers;                  // Rows without a tag that look like one person, largest sets first.
  std::vector<int> faceless;      // Exclusive tags whose rows have nothing in common. They get none.
  std::vector<double> objective;  // The paper's, after each step.
};

// Replaces a row of scores by its probabilities.
void ToProbabilities(const Tagger& model, std::span<float> scores);

}  // namespace fewsight
