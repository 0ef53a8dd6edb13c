#include "fewsight/review/annotation_store.h"

#include "fewsight/dataset/results.h"
#include "fewsight/formats/table.h"

namespace fewsight {

AnnotationStore::AnnotationStore(Path path, const ReviewItems& reviewed, bool all_rows, Progress& progress)
    : path_(std::move(path)), progress_(progress) {
  if (!std::filesystem::exists(path_)) return;
  const bool has_guesses = ReadTable(InputFile(path_), {kIdColumn, kLabelColumn}).Find("guess").has_value();
  for (Answer& answer : ReadAnswers(path_)) {
    if (!has_guesses) answer.guess.clear();
    if (!all_rows && answer.label == answer.guess) continue;
    const std::optional<Index> card = reviewed.Find(answer.id, answer.where);
    (card ? cards_[*card] : strays_).push_back(std::move(answer));
  }
  written_ = Format(cards_);
}

std::string AnnotationStore::Format(const std::map<Index, std::vector<Answer>>& cards) const {
  std::vector<Answer> rows;
  for (const auto& [card, own] : cards) rows.insert(rows.end(), own.begin(), own.end());
  rows.insert(rows.end(), strays_.begin(), strays_.end());
  return FormatAnswers(rows);
}

void AnnotationStore::Change(const Changes& changes) {
  std::map<Index, std::vector<Answer>> cards = cards_;
  for (const auto& [card, rows] : changes) {
    cards.erase(card);
    if (rows) cards.emplace(card, *rows);
  }
  std::string text = Format(cards);
  if (std::filesystem::exists(path_) && InputFile(path_).All() != written_) {
    const Path kept = KeptPath(path_);
    std::filesystem::copy_file(path_, kept);
    progress_.Note(fmt::format("{} was written by something else, so a copy is kept as {}.", path_.string(),
                               kept.string()));
  }
  ReplaceFiles(path_.parent_path(), std::vector<OutputFile>{{path_.filename(), {text}}});
  cards_ = std::move(cards);
  written_ = std::move(text);
}

}  // namespace fewsight
