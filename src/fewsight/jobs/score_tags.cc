#include "fewsight/jobs/score_tags.h"

#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/ranked_tags.h"
#include "fewsight/dataset/tags.h"

namespace fewsight {

RankingScores ScoreRankedTags(const Path& ranked, const TableSource& truth, Progress& progress) {
  const auto by_id = ReadRankedTags(ranked);
  std::vector<std::string> ids;
  std::map<std::string, Index> numbers;
  for (const auto& [id, scores] : by_id) {
    ids.push_back(id);
    for (const auto& [tag, score] : scores) numbers.try_emplace(Fold(tag), std::ssize(numbers));
  }
  const IdIndex index(ids, ranked);
  std::map<Index, std::set<Index>> wanted;
  for (const TagList& list : ReadTags(truth, {}, index, progress)) {
    for (const std::string& tag : list.tags) {
      if (numbers.contains(Fold(tag)) && !index.Matches(list.id).empty())
        wanted[index.Find(list.id, list.place)].insert(numbers[Fold(tag)]);
    }
  }
  if (wanted.empty())
    throw InputError("{}: has none of the ids and tags of {}. Give the true tags of those photos.",
                     truth.name(), ranked.string());
  RankingScores total;
  for (const auto& [item, tags] : wanted) {
    std::vector<float> scores(numbers.size(), -HUGE_VALF);
    for (const auto& [tag, score] : by_id.at(ids[item])) scores[numbers[Fold(tag)]] = score;
    total.Add(scores, std::vector(tags.begin(), tags.end()));
  }
  return total;
}

}  // namespace fewsight
