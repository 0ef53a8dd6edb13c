// The reports of classify, apply and suggest.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "fewsight/features/extractor.h"
#include "fewsight/learn/classify.h"
#include "fewsight/report/subject.h"

namespace fewsight {

struct ClassFindings {
  std::span<const std::string> classes;
  const Predictions& predictions;  // For each row of the subject.
  Index listed = 0;                // The first rows are INPUT's; the others are examples from elsewhere.
  float min_confidence = 0;
};

// What classify knows besides.
struct LearningFindings {
  const Pool& pool;
  const Examples& examples;
  const Learnt& learnt;
  std::span<const std::optional<Place>> places;  // For each feature; empty for a matrix.
  std::span<const std::string> feature_names;    // May be empty.
  int parts = 1;                                 // Of the image, which share the features equally.
};

std::string RenderClassReport(const Subject& subject, const ClassFindings& findings,
                              const LearningFindings* learning, Progress& progress);

std::string RenderSuggestions(const Subject& subject, std::span<const Index> rows, Index labelled, bool audit,
                              Progress& progress);

}  // namespace fewsight
