// The report of topics, and of applying them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fewsight/features/words/descriptors.h"
#include "fewsight/learn/topics/scorer.h"
#include "fewsight/report/subject.h"

namespace fewsight {

struct TopicFindings {
  std::span<const std::string> names;
  const TopicScorer& scorer;
  const TopicAnswers& answers;
  std::span<const Channel> rows;
  std::span<const std::vector<Index>> near_copies;
  std::span<const std::string> columns;  // Of a matrix; may be empty.
  // Where a row has a topic's words. Empty if rows have no visual words.
  std::function<std::vector<Spot>(Index row, Index topic)> spots;
};

std::string RenderTopicReport(const Subject& subject, const TopicFindings& findings, Progress& progress);

}  // namespace fewsight
