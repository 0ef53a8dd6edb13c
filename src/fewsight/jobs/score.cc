#include "fewsight/jobs/score.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/dataset/boxes.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/dataset/ranked_tags.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/dataset/spellings.h"
#include "fewsight/dataset/topic_names.h"
#include "fewsight/jobs/score_tags.h"
#include "fewsight/pipeline/outcome.h"

namespace fewsight {
namespace {

// The true label of each answer that has one, by its position.
std::map<Index, std::string> MatchTruth(std::vector<Answer>& answers, const Path& table,
                                        const TableSource& truth, bool with_empty, Scores& scores,
                                        Progress& progress) {
  std::vector<std::string> ids;
  std::vector<std::vector<Index>> rows_of_id;
  std::unordered_map<std::string_view, Index> positions;
  for (Index row = 0; row < std::ssize(answers); ++row) {
    const auto [position, fresh] = positions.try_emplace(answers[row].id, std::ssize(ids));
    if (fresh) {
      ids.push_back(answers[row].id);
      rows_of_id.emplace_back();
    }
    rows_of_id[position->second].push_back(row);
  }
  const IdIndex index(ids, table);
  std::vector<Statement> truths =
      ReadLabels(truth, index, ids, progress, with_empty ? EmptyLabels::kAll : EmptyLabels::kNone);
  std::vector<std::string*> names;
  for (Statement& label : truths) names.push_back(&label.label);
  for (Answer& answer : answers) names.push_back(&answer.guess);
  UnifySpellings(names, progress);

  LabelsByItem labels;
  for (Statement& label : truths) {
    // In a class folder, the file may be a copy or a link, whose name alone says which item it is.
    if (!label.example.empty() && index.Matches(label.id).empty()) label.id.erase(0, label.id.find('/') + 1);
    std::vector<Index> rows;
    if (!index.Matches(label.id).empty()) rows = rows_of_id[index.Find(label.id, label.place)];
    std::vector<Where> pieces;
    for (const Index row : rows) pieces.push_back(answers[row].where);
    const std::vector<Index> meant = PiecesMeant(label.where, pieces);
    label.table = 0;
    for (const Index piece : meant) labels.Add(rows[piece], label);
    scores.missing += meant.empty() ? 1 : 0;
  }
  return labels.Names();
}

// Each item's strongest row. The rows may have been sorted since.
void KeepFirstTopics(std::vector<Answer>& answers) {
  std::unordered_map<std::string, std::vector<Index>> kept_of_id;
  std::vector<Answer> kept;
  for (Answer& answer : answers) {
    std::vector<Index>& earlier = kept_of_id[answer.id];
    const auto same = std::ranges::find(earlier, answer.where, [&](Index i) { return kept[i].where; });
    if (same == earlier.end()) {
      earlier.push_back(std::ssize(kept));
      kept.push_back(std::move(answer));
    } else if (answer.confidence > kept[*same].confidence) {
      kept[*same] = std::move(answer);
    }
  }
  answers = std::move(kept);
}

// Without a record of their run, they are unless the truth has mostly the very same boxes, as that of crops
// has.
bool AreDetections(std::span<const Answer> answers, const RunRecord& record, const TableSource& truth) {
  if (!record.command.empty()) return record.kind == ModelKind::kDetector;
  const std::string extension = Extension(truth.name());
  if (extension == ".json" || extension == ".xml") return true;
  Boxes boxes;
  const auto read = [&] { boxes = ReadBoxes(truth, /*may_be_empty=*/true); };
  if (std::ranges::any_of(answers, [](const Answer& answer) { return answer.where.box.has_value(); }) &&
      (extension == ".csv" || extension == ".tsv")) {
    read();
  } else {
    ReasonForFailure(read);  // It may be a vector of labels, or class folders.
  }
  std::set<std::array<Index, 4>> known;
  const auto rounded = [](const Box& box) {
    return std::array{std::lround(box.x), std::lround(box.y), std::lround(box.width),
                      std::lround(box.height)};
  };
  for (const Annotation& annotation : boxes.annotations) known.insert(rounded(annotation.box));
  const Index same = std::ranges::count_if(answers, [&](const Answer& answer) {
    return answer.where.box && known.contains(rounded(*answer.where.box));
  });
  return 10 * same < 9 * std::ssize(known);
}

Agreement CompareTopics(std::span<const Answer> answers, const std::map<Index, std::string>& labels) {
  std::map<std::string, int> numbers = {{"", -1}};
  const auto number = [&](const std::string& name) {
    return numbers.try_emplace(name, std::ssize(numbers)).first->second;
  };
  std::vector<int> found;
  std::vector<int> truth;
  for (const auto& [row, label] : labels) {
    found.push_back(number(answers[row].guess));
    truth.push_back(number(label));
  }
  return CompareGroupings(found, truth);
}

}  // namespace

double Scores::MeanRecall() const {
  double sum = 0;
  for (const ClassScore& score : classes) sum += score.recall.share();
  return sum / static_cast<double>(classes.size());
}

Scores Score(const Path& results, const TableSource& truth, Progress& progress) {
  const Path table = ResultsPath(results);
  if (IsRankedTags(table)) return {.ranking = ScoreRankedTags(table, truth, progress)};
  std::vector<Answer> answers = ReadAnswers(table);
  if (answers.empty()) throw InputError("{}: has no rows. Give the results.csv of a job.", table.string());
  const RunRecord record = ReadRunRecord(table);
  if (AreDetections(answers, record, truth))
    return {.detection = ScoreBoxes(answers, table, truth, progress)};
  Scores scores;
  const bool topics = record.kind ? record.kind == ModelKind::kTopics
                                  : std::ranges::any_of(answers, IsTopicName, &Answer::guess);
  if (topics) KeepFirstTopics(answers);
  const std::map<Index, std::string> labels = MatchTruth(
      answers, table, truth, /*with_empty=*/topics || record.kind == ModelKind::kTagger, scores, progress);
  scores.unknown = std::ssize(answers) - std::ssize(labels);
  if (topics && !labels.empty()) {
    scores.all.total = std::ssize(labels);
    scores.grouping = CompareTopics(answers, labels);
    return scores;
  }

  std::map<std::string, ClassScore> by_class;
  for (const auto& [row, label] : labels) {
    const Answer& answer = answers[row];
    if ((answer.guess.empty() && !answer.label.empty()) || answer.guess == kRejected) {
      ++scores.given;
      continue;
    }
    const bool right = answer.guess == label;
    scores.all.Add(right);
    scores.unanswered += answer.guess.empty() && !right ? 1 : 0;
    if (!answer.guess.empty() && answer.confidence >= kConfident) scores.confident.Add(right);
    by_class[label].recall.Add(right);
    by_class[answer.guess].precision.Add(right);
  }
  if (scores.all.total == 0) {
    throw InputError(
        "{}: labels none of the items that the model answered in {} ({} of its ids are not there, and {} "
        "were "
        "given as labels). The results' ids are like {}.",
        truth.name(), table.string(), scores.missing, scores.given, Quote(answers[0].id));
  }
  for (const auto& [name, score] : by_class) {
    if (score.recall.total > 0)
      scores.classes.push_back({name.empty() ? "(none)" : name, score.recall, score.precision});
  }
  std::ranges::sort(scores.classes, NaturalLess, &ClassScore::name);
  return scores;
}

}  // namespace fewsight
