#include "fewsight/review/session.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/math/metrics.h"
#include "fewsight/pipeline/outcome.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::chrono::milliseconds kPause(1500);
constexpr Index kAsked = 40;

FolderLock Lock(const ReviewOptions& options, const Path& out) {
  if (!fs::exists(options.input.path))
    throw InputError("{}: there is no such file or folder. Check the path.", options.input.path.string());
  return FolderLock(out);
}

json AsJson(const Box& box) { return {box.x, box.y, box.width, box.height}; }

}  // namespace

Session::Session(const ReviewOptions& options, const Path& out, Progress& progress)
    : out_(out),

      progress_(progress),
      threads_(ThreadCount()),
      lock_(Lock(options, out)),
      task_(OpenTask(options, out, lock_, progress)),
      reviewed_(task_->cards),
      store_(std::move(task_->said), reviewed_, progress),
      audit_(out / "audit.csv", reviewed_),
      guesses_(reviewed_, progress),
      relearner_([this](Progress& own) { WithThreads(threads_, [&] { Relearn(own); }); }) {
  const std::lock_guard lock(mutex_);

  std::set<std::string, decltype(&NaturalLess)> names(NaturalLess);
  for (const auto& [card, rows] : store_.cards()) {
    for (const Answer& row : rows) names.insert(row.label);
  }
  for (const Answer& answer : reviewed_.results) names.insert(answer.label);
  for (const std::string& name : names) guesses_.Number(name);
  guesses_.Adopt(reviewed_.results);
  const auto is_new = [&](const auto& entry) {
    return guesses_.confidence[entry.first] < 1 ||
           guesses_.guess[entry.first] != guesses_.Number(entry.second[0].label);
  };
  // A card without an answer is of a new photo, or its label was taken back.
  const bool unanswered = reviewed_.pool && std::ranges::count(guesses_.confidence, 0) > 0;
  if (!reviewed_.of_boxes && (unanswered || std::ranges::any_of(store_.cards(), is_new))) {
    Learn();
  } else if (reviewed_.pool && !store_.cards().empty()) {
    guesses_.Learn(store_.cards());
  }
}

std::string Session::State(const std::string& known) {
  const std::lock_guard lock(mutex_);
  ReasonForFailure([&] { Refresh(); });  // A file may be half saved. The next change says what is wrong.
  const auto [busy, failure] = relearner_.status();
  const std::string version = fmt::format("{}.{:d}.{}", revision_, busy, failure.size());
  if (version == known) return "";

  std::map<std::string, int, decltype(&NaturalLess)> topics(NaturalLess);
  for (const std::string& name : std::set(reviewed_.topics.begin(), reviewed_.topics.end())) topics[name];
  topics.erase("");
  json names = json::array();
  for (auto& [name, number] : topics) {
    number = static_cast<int>(names.size());
    names.push_back(name);
  }
  Matrix cards = Matrix::Uninitialised(reviewed_.size(), 6);
  for (Index card = 0; card < reviewed_.size(); ++card) {
    const bool in_topic = !reviewed_.topics.empty() && !reviewed_.topics[card].empty();
    std::ranges::copy(
        std::array{float(reviewed_.order[card]), float(guesses_.guess[card]), guesses_.confidence[card], 0.0F,
                   guesses_.novelty[card], in_topic ? float(topics.at(reviewed_.topics[card])) : -1.0F},
        cards.row(card).begin());
  }
  for (const auto& [card, rows] : store_.cards()) {
    const auto named = std::ranges::find_if(rows, [](const Answer& row) { return !row.label.empty(); });
    std::ranges::copy(std::array{float(named == rows.end() ? -1 : guesses_.Number(named->label)), 1.0F, 1.0F},
                      &cards(card, 1));
  }
  if (reviewed_.of_boxes) MarkBoxes(cards);
  Tally audited;
  for (const auto& [card, row] : audit_.cards()) audited.Add(row.label == row.guess);

  std::string head =
      json{{"version", version},
           {"task", task_->name()},
           {"learns", task_->relearning() != ReviewTask::Relearning::kNever},
           {"title", reviewed_.items.AsSubject("").title},
           {"pictures", reviewed_.items.pipeline.has_value()},
           {"classes", guesses_.classes},
           {"topics", names},
           {"busy", busy},
           {"failure", EscapeBytes(failure)},
           {"sure", kConfident},
           {"audit", {{"right", audited.right}, {"total", audited.total}, {"interval", audited.Interval()}}}}
          .dump();
  head.resize(RoundUp(std::ssize(head), 4), ' ');
  const auto length = static_cast<std::uint32_t>(head.size());
  return std::string(reinterpret_cast<const char*>(&length), 4).append(head).append(NpyValues(cards));
}

void Session::MarkBoxes(Matrix& cards) {
  constexpr int kBits = 24;  // That a float holds.
  const CardRows& detections = guesses_.detections;
  for (const CardRows* const source : {&detections, &store_.cards()}) {
    for (const auto& [card, rows] : *source) {
      int bits = 0;
      for (const Answer& row : rows) {
        const int number = guesses_.Number(row.label);
        bits |= number >= 0 && number < kBits ? 1 << number : 0;
        if (source == &store_.cards() && number >= 0 && row.label == row.guess && row.confidence < 1)
          cards(card, 2) = cards(card, 3) = 0.01F;
      }
      cards(card, 4) = static_cast<float>(bits);
    }
  }
}

Index Session::CardOf(const json& number) const {
  if (!number.is_number_unsigned() || number >= reviewed_.size())
    throw InputError("There is no such card. Load the page again.");
  return number;
}

json Session::Details(const json& cards) {
  json details = json::array();
  for (const json& number : cards) {
    const Index card = CardOf(number);
    json& entry = details.emplace_back(json{{"name", reviewed_.items.Name(card)}, {"boxes", json::array()}});
    const std::optional<Box> crop = reviewed_.items.where(card).box;
    if (crop) entry["crop"] = AsJson(*crop);
    ImageShape shape{1, 1};
    if (crop || reviewed_.of_boxes)
      ReasonForFailure([&] {
        shape = reviewed_.items.collection.images.Header(reviewed_.items.rows.item_of_row[card]).shape;
      });
    entry["size"] = {shape.width, shape.height};
    const std::lock_guard lock(mutex_);
    entry["edited"] = store_.IsEdited(card);
    const CardRows& source = store_.cards().contains(card) ? store_.cards() : guesses_.detections;
    if (!reviewed_.of_boxes || !source.contains(card)) continue;
    for (const auto& [id, label, confidence, guess, where] : source.at(card)) {
      if (where.box)
        entry["boxes"].push_back({{"label", label},
                                  {"guess", guess},
                                  {"confidence", confidence.value_or(1)},
                                  {"box", AsJson(*where.box)}});
    }
  }
  return details;
}

json Session::Suggestions() {
  const std::lock_guard lock(mutex_);
  std::vector<Index> cards = reviewed_.asked;
  std::erase_if(cards, [&](Index card) { return store_.cards().contains(card); });
  if (cards.empty() && reviewed_.pool) cards = guesses_.Suggest(store_.cards(), kAsked);
  return cards;
}

CardChanges Session::Audits(const CardChanges& changes, const json& request) const {
  CardChanges audits;
  for (const auto& [card, rows] : changes) {
    const std::string guess = guesses_.guess[card] < 0 ? "" : guesses_.classes[guesses_.guess[card]];
    if (audit_.cards().contains(card)) {
      std::optional<std::vector<Answer>>& again = audits[card] = rows;
      const Answer& before = audit_.cards().at(card);
      // A new name for a class does not make a right guess wrong.
      if (rows)
        again->at(0).guess =
            request.value("rename", false) && before.guess == before.label ? rows->at(0).label : before.guess;
    } else if (rows && request.value("audit", false) && !store_.cards().contains(card) &&
               !rows->at(0).label.empty()) {
      (audits[card] = rows)->at(0).guess = guess;
    }
  }
  return audits;
}

void Session::Change(const json& request) {
  CardChanges changes;
  for (const json& change : request.at("changes")) {
    for (const json& number : change.at("cards"))
      changes[CardOf(number)] = change.at("rows").is_null()
                                    ? std::nullopt
                                    : std::optional(task_->ReadRows(CardOf(number), change["rows"]));
  }
  const std::lock_guard lock(mutex_);
  const CardChanges audits = Audits(changes, request);
  store_.Change(changes);
  ++revision_;
  if (!audits.empty()) audit_.Change(audits);
  Learn();
}

void Session::Refresh() {
  if (!store_.Refresh()) return;
  ++revision_;
  Learn();
}

void Session::Learn() {
  if (reviewed_.pool ? guesses_.Learn(store_.cards())
                     : task_->relearning() == ReviewTask::Relearning::kAfterAnswers)
    relearner_.Request(kPause);
}

void Session::LearnAgain() {
  const std::lock_guard lock(mutex_);
  if (task_->relearning() == ReviewTask::Relearning::kNever)
    throw InputError("These results came from a finished model. Give labels.csv to the job that made it.");
  relearner_.Request({});
}

void Session::Relearn(Progress& progress) {
  const Run run = task_->Relearn(progress);
  Progress saving({.noted = [&](std::string_view note) {
    if (note.find("kept as") != std::string_view::npos) progress_.Note(note);
  }});
  const std::lock_guard lock(mutex_);
  progress.ThrowIfCancelled();
  Refresh();
  SaveRun(run, out_, saving, &lock_);
  guesses_.Adopt(run.results);
  ++revision_;
}

void Session::Finish() {
  {
    const std::lock_guard lock(mutex_);
    Refresh();
  }
  if (!relearner_.Stop()) return;
  progress_.Note("Your answers are saved. Learning from the last ones; Ctrl-C again skips that.");
  Progress silent;
  Relearn(silent);
}

}  // namespace fewsight
