#include "fewsight/review/card_answers.h"

namespace fewsight {
namespace {

Statement About(Index card, const Answer& answer, Milliseconds time, const ReviewItems& reviewed) {
  const Index item = reviewed.items.rows.item_of_row[card];
  return {answer,       reviewed.items.memory->picture(item), time, reviewed.of_boxes, "the review", item,
          /*seen=*/true};
}

}  // namespace

CardAnswers::CardAnswers(Said said, const ReviewItems& reviewed, Progress& progress)
    : said_(std::move(said)), reviewed_(reviewed), progress_(progress) {
  if (!Refresh()) said_.store->Save(progress_);
  // The times of the rows in a person's own files must be fixed before newer answers come.
  Texts remembered = reviewed_.items.memory->Files();
  remembered.erase(kPicturesFile);
  ReplaceFiles(said_.store->folder(), AsFiles(remembered));
  Arrange();
}

std::optional<Index> CardAnswers::CardOf(const Statement& row) const {
  return row.of_detector == reviewed_.of_boxes ? reviewed_.Find(row.item, row.where) : std::nullopt;
}

void CardAnswers::Arrange() {
  Progress silent;
  cards_.clear();
  edited_.clear();
  for (const Statement& row : said_.store->rows) {
    if (const std::optional<Index> card = CardOf(row); card && !row.IsTakenBack()) edited_.insert(*card);
  }
  if (reviewed_.of_boxes) {
    for (const auto& [item, boxes] : ResolveBoxes(said_, silent)) {
      if (const std::optional<Index> card = reviewed_.Find(item, {}))
        std::ranges::transform(boxes, std::back_inserter(cards_[*card]), AsResult);
    }
    return;
  }
  std::vector<Statement> labels = said_.Labels(silent);
  std::ranges::stable_sort(labels, {}, &Statement::time);
  for (const Statement& label : labels) {
    const std::optional<Index> card = CardOf(label);
    if (card) cards_[*card] = {label};
    if (card && label.IsTakenBack()) cards_.erase(*card);
  }
}

bool CardAnswers::Refresh() {
  if (said_.store->IsCurrent()) return false;
  auto store = std::make_shared<AnswerStore>(said_.store->folder(), /*may_set_aside=*/true, progress_);
  LocateStore(*store, *reviewed_.items.memory);
  store->Save(progress_);
  const bool changed = FormatStatements(store->rows) != FormatStatements(said_.store->rows) ||
                       store->renames != said_.store->renames;
  said_.store = std::move(store);
  Arrange();
  return changed;
}

void CardAnswers::Change(const CardChanges& changes) {
  Refresh();
  auto store = std::make_shared<AnswerStore>(*said_.store);
  Milliseconds time = Now();
  for (const auto* const rows : {&store->rows, &said_.others}) {
    for (const Statement& row : *rows) time = std::max(time, row.time + 1);
  }
  std::erase_if(store->rows,
                [&](const Statement& row) { return changes.contains(CardOf(row).value_or(-1)); });
  Said elsewhere{.of_detector = true, .store = store};
  std::ranges::copy_if(said_.others, std::back_inserter(elsewhere.others), [&](const Statement& row) {
    return row.of_detector && changes.contains(CardOf(row).value_or(-1));
  });
  Progress silent;
  BoxesByItem given = ResolveBoxes(elsewhere, silent);

  for (const auto& [card, wanted] : changes) {
    const Items& items = reviewed_.items;
    std::vector<Answer> rows = wanted.value_or(std::vector<Answer>{
        {.id = items.Id(card), .confidence = 1, .guess = kTakenBack, .where = items.where(card)}});
    if (wanted && reviewed_.of_boxes) rows = BoxChanges(given[items.rows.item_of_row[card]], std::move(rows));
    for (const Answer& row : rows) store->rows.push_back(About(card, row, time, reviewed_));
  }
  store->changed = true;
  store->Save(progress_);
  said_.store = std::move(store);
  Arrange();
}

AuditTable::AuditTable(Path path, const ReviewItems& reviewed) : path_(std::move(path)), reviewed_(reviewed) {
  if (!std::filesystem::exists(path_)) return;
  std::vector<Statement> rows = ReadStatements(ReadTable(InputFile(path_), {kIdColumn, kLabelColumn}));
  reviewed.items.memory->Find(rows);
  for (Statement& row : rows) {
    const std::optional<Index> card = reviewed.Find(row.item, row.where);
    (card ? cards_[*card] : waiting_.emplace_back()) = std::move(row);
  }
}

void AuditTable::Change(const CardChanges& changes) {
  for (const auto& [card, rows] : changes) {
    cards_.erase(card);
    if (rows) cards_.emplace(card, About(card, rows->at(0), Now(), reviewed_));
  }
  std::vector<Statement> rows = waiting_;
  for (const auto& [card, row] : cards_) rows.push_back(row);
  ReplaceFiles(path_.parent_path(), AsFiles({{path_.filename(), FormatStatements(rows)}}));
}

}  // namespace fewsight
