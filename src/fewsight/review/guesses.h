// What the model says of each card, from the last whole job and from quick learning since.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fewsight/learn/propagation/quick.h"
#include "fewsight/review/review_items.h"

namespace fewsight {

class Guesses {
 public:
  Guesses(const ReviewItems& reviewed, Progress& progress);

  // Names only ever join `classes`, so their numbers stay. -1 for none.
  int Number(const std::string& name);

  void Adopt(std::span<const Answer> results);

  // Returns whether there were two classes to learn. Of a whole job's finer guesses, it replaces only those
  // on which it changes its own mind.
  bool Learn(const CardRows& labels);

  std::vector<Index> Suggest(const CardRows& labels, Index count);

  std::vector<std::string> classes;
  std::vector<int> guess;
  std::vector<float> confidence;  // For a detector, of the photo's least sure box.
  std::vector<float> novelty;
  CardRows detections;

 private:
  // `numbers` gets the number of each of their classes.
  Examples AsExamples(const CardRows& labels, std::vector<int>& numbers);

  const ReviewItems& reviewed_;
  std::map<std::string, int> numbers_;
  std::optional<QuickLearner> learner_;
  std::vector<int> quick_;  // The last quick guesses.
  bool adopted_ = false;
};

}  // namespace fewsight
