#include "fewsight/jobs/score.h"

#include <algorithm>
#include <map>

#include "fewsight/base/error.h"
#include "fewsight/io/labels.h"
#include "fewsight/io/results.h"
#include "fewsight/io/spellings.h"
#include "fewsight/io/text.h"

namespace fewsight {

double Scores::MeanRecall() const {
  double sum = 0;
  for (const ClassScore& score : classes) sum += score.recall.share();
  return sum / static_cast<double>(classes.size());
}

Scores Score(const Path& results, const Path& truth, Progress& progress) {
  const Path table = std::filesystem::is_directory(results) ? results / "results.csv" : results;
  std::vector<Answer> answers = ReadAnswers(table);
  if (answers.empty()) throw InputError("{}: has no rows. Give the results.csv of a job.", table.string());
  std::vector<std::string> ids;
  for (const Answer& answer : answers) ids.push_back(answer.id);
  RequireDifferentIds(ids, table);
  const IdIndex index(ids, table);

  Scores scores;
  LabelsByItem labels;
  std::vector<Label> truths = ReadLabels(truth, index, ids, progress);
  std::vector<std::string*> names;
  for (Label& label : truths) names.push_back(&label.label);
  for (Answer& answer : answers) names.push_back(&answer.guess);
  UnifySpellings(names, progress);
  for (Label& label : truths) {
    // In a class folder, the file may be a copy or a link, whose name alone says which item it is.
    if (!label.example.empty() && index.Matches(label.id).empty()) label.id.erase(0, label.id.find('/') + 1);
    if (index.Matches(label.id).empty()) {
      ++scores.missing;
    } else {
      labels.Add(index.Find(label.id, label.place), label);
    }
  }

  std::map<std::string, ClassScore> by_class;
  for (const auto& [item, label] : labels.Names()) {
    const Answer& answer = answers[item];
    if (answer.guess.empty() && !answer.label.empty()) {
      ++scores.given;
      continue;
    }
    const bool right = answer.guess == label;
    scores.all.Add(right);
    if (!answer.guess.empty() && answer.confidence >= kConfident) scores.confident.Add(right);
    by_class[label].recall.Add(right);
    by_class[answer.guess].precision.Add(right);
  }
  if (scores.all.total == 0) {
    throw InputError(
        "{}: labels none of the items that the model answered in {} ({} of its ids are not there, and {} "
        "were "
        "given as labels). The results' ids are like {}.",
        truth.string(), table.string(), scores.missing, scores.given, Quote(ids[0]));
  }
  for (const auto& [name, score] : by_class) {
    if (score.recall.total > 0) scores.classes.push_back({name, score.recall, score.precision});
  }
  std::ranges::sort(scores.classes, NaturalLess, &ClassScore::name);
  return scores;
}

}  // namespace fewsight
