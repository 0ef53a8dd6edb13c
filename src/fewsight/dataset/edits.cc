#include "fewsight/dataset/edits.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/topic_names.h"

namespace fewsight {
namespace {

// A row as it is now, with the one that was written; null for a row that a person added.
struct Pair {
  Statement now;
  const Answer* was = nullptr;
};

bool IsGiven(const Answer& row) { return !row.label.empty() && row.guess.empty(); }
bool IsSameClass(const std::string& a, const std::string& b) {
  return a == b || (a.size() > 2 && FoldCase(a) == FoldCase(b));
}

// A spreadsheet may show, and then save, fewer digits.
bool IsSamePlace(const Where& a, const Where& b) {
  const Box one = a.box.value_or(Box());
  const Box other = b.box.value_or(Box());
  return std::abs(a.seconds.value_or(-1) - b.seconds.value_or(-1)) < 0.06 &&
         std::max({std::abs(one.x - other.x), std::abs(one.y - other.y), std::abs(one.width - other.width),
                   std::abs(one.height - other.height)}) < 0.51;
}

bool IsSameConfidence(const Pair& pair) {
  return !pair.now.confidence || !pair.was->confidence ||
         std::abs(*pair.now.confidence - *pair.was->confidence) < 0.0051F;
}

// As when 1-2 has become 02-Jan, 007 has become 7, or accents were read in another encoding.
bool LooksConverted(const std::string& was, const std::string& now) {
  const auto ascii = [](std::string text) {
    std::erase_if(text, [](unsigned char c) { return c >= 0x80 || c == '?'; });
    return text;
  };
  const auto has_digit = [](const std::string& text) {
    return text.find_first_of("0123456789") != std::string::npos;
  };
  const bool short_words = std::ranges::all_of(Split(now, "0123456789-/.:,+% "),
                                               [](const std::string& word) { return word.size() <= 3; });
  return (has_digit(was) && has_digit(now) && short_words) || now.starts_with('#') ||
         (ascii(was) != was && !ascii(was).empty() && ascii(was) == ascii(now)) ||
         now.find("\u00c3") != std::string::npos || now.find("\u00e2\u20ac") != std::string::npos;
}

std::vector<Pair> PairUp(const Table& table, std::span<const Answer> written, ModelKind kind) {
  std::unordered_multimap<std::string_view, const Answer*> by_id(written.size());
  for (const Answer& row : written) by_id.emplace(row.id, &row);
  const bool several = kind == ModelKind::kTopics || kind == ModelKind::kDetector;  // Rows for one place.
  std::unordered_map<const Answer*, std::size_t> paired;
  std::vector<Pair> pairs;
  for (Statement& row : ReadStatements(table)) {
    const Answer* was = nullptr;
    const auto rank = [&](const Answer* one) {
      return std::tuple(!paired.contains(one), one->guess == row.guess, IsSameConfidence({row, one}));
    };
    for (auto [entry, end] = by_id.equal_range(row.id); entry != end; ++entry) {
      if (IsSamePlace(entry->second->where, row.where) && (was == nullptr || rank(entry->second) > rank(was)))
        was = entry->second;
    }
    if (was != nullptr && !paired.emplace(was, pairs.size()).second && !several)
      throw InputError(
          "{}: the id {} is in {} too. A spreadsheet may have changed one of them: put it back, or keep one "
          "row.",
          row.place, Quote(row.id), pairs[paired[was]].now.place);
    if (!by_id.contains(row.id) && row.IsOpenGuess())
      throw InputError(
          "{}: the model made no guess about {}. A spreadsheet may have changed the id: put it back, or "
          "remove the row.",
          row.place, Quote(row.id));
    pairs.push_back({std::move(row), was});
  }
  return pairs;
}

// A class is renamed if none of its rows has kept its name, and they mostly have the same new one. A few rows
// of a class that has no labelled one may as well be corrections.
Renames FindRenames(std::span<const Pair> pairs, std::span<const Answer> written, Progress& progress) {
  constexpr Index kFewRows = 3;
  struct Moves {
    Index rows = 0;
    Index guesses = 0;
    std::map<std::string, Index> to;
    std::set<std::string> given_to;
  };
  std::map<std::string, Moves> by_class;
  for (const Answer& row : written) ++by_class[row.label].rows;  // Also those that were deleted.
  for (const auto& [now, was] : pairs) {
    if (was == nullptr || was->label.empty()) continue;
    Moves& moves = by_class[was->label];
    ++moves.to[now.label];
    moves.guesses += IsGiven(*was) ? 0 : 1;
    if (IsGiven(*was)) moves.given_to.insert(now.label);
  }
  Renames renames;
  for (const auto& [name, moves] : by_class) {
    if (moves.to.empty()) continue;
    const auto& [to, count] =
        *std::ranges::max_element(moves.to, {}, [](const auto& entry) { return entry.second; });
    // In a copy, the labelled rows of a renamed class look like a class without guesses.
    const bool labelled = moves.given_to.contains(to) || (by_class.contains(to) && by_class[to].guesses == 0);
    if (to.empty() || moves.to.contains(name) || 2 * count <= moves.rows ||
        (count < kFewRows && !(labelled && moves.guesses > 0) && !IsSameClass(name, to)))
      continue;
    renames[name] = to;
    progress.Note(
        fmt::format("The class {} is renamed {}. Its guesses stay guesses.", Quote(name), Quote(to)));
  }
  return renames;
}

void RequireKnownGuesses(std::span<const Pair> pairs, std::span<const Answer> written) {
  std::set<std::string_view> known = {"", kRejected};
  for (const Answer& row : written) known.insert({row.label, row.guess});
  for (const auto& [now, was] : pairs) {
    if (was != nullptr && !known.contains(now.guess) && !IsSameClass(now.guess, was->guess) &&
        LooksConverted(was->guess, now.guess))
      throw InputError(
          "{}: the guess is {}, and the model's was {}. A spreadsheet may have changed it: open the table "
          "again with its columns as UTF-8 text. To rename a class, change only the label column.",
          now.place, Quote(now.guess), Quote(was->guess));
  }
}

Statement Saying(Statement row, std::string label, std::string guess = "") {
  std::tie(row.label, row.guess, row.confidence) = std::tuple(std::move(label), std::move(guess), 1);
  return row;
}

// `stale` if the table was opened before the last run, and saved after it.
std::optional<Statement> EditOfLabel(const Pair& pair, const Renames& renames, bool stale, bool has_guesses,
                                     ModelKind kind) {
  const auto& [now, was] = pair;
  const bool self_evident = !now.guess.empty() && now.guess != kRejected &&
                            !IsSameClass(now.label, Renamed(renames, now.guess)) && now.label != now.guess;
  if (was == nullptr || (stale && has_guesses)) {
    if (!self_evident && !(IsGiven(now) && (was == nullptr || now.confidence < 1))) return std::nullopt;
  } else if (IsSameClass(now.label, Renamed(renames, was->label))) {
    const bool confirmed = has_guesses && now.guess.empty() && !was->guess.empty();
    if (!confirmed) return std::nullopt;
    if (now.label.empty()) return Saying(now, "", kTakenBack);
  } else if (!was->guess.empty() && was->guess != kRejected && was->label != was->guess &&
             now.IsOpenGuess()) {
    return Saying(now, "", kTakenBack);  // An edit was undone.
  }
  if (!now.label.empty()) return Saying(now, now.label);
  return Saying(now, "",
                was != nullptr && IsGiven(*was) && kind != ModelKind::kTagger ? kTakenBack : kRejected);
}

// Each item gets the strongest of its topics that were named.
std::vector<Statement> NamedTopics(std::vector<Pair> pairs) {
  std::ranges::stable_sort(pairs, std::greater(), [](const Pair& pair) { return pair.now.confidence; });
  std::set<std::string> named;
  std::vector<Statement> statements;
  for (const auto& [now, was] : pairs) {
    if (!now.label.empty() && !IsTopicName(now.label) &&
        named.insert(now.id + '\n' + KeyOf(now.where)).second && (was == nullptr || now.label != was->label))
      statements.push_back(Saying(now, now.label));
  }
  return statements;
}

// A photo with a changed row has been looked at, so its other boxes are there too, as open guesses. A
// detection that was accepted keeps its confidence, and a box that was drawn has 1.
std::vector<Statement> EditsOfBoxes(std::span<const Pair> pairs, const Renames& renames, bool stale,
                                    bool has_guesses) {
  std::vector<Statement> rows;
  std::set<std::string> touched;
  for (const auto& [now, was] : pairs) {
    Statement row = now;
    row.of_detector = true;
    const bool guessed =
        was != nullptr ? has_guesses ? !now.guess.empty() : !was->guess.empty() : stale && !now.guess.empty();
    const std::string guess = Renamed(renames, was == nullptr       ? now.guess
                                               : was->guess.empty() ? was->label
                                                                    : was->guess);
    row.guess = now.label.empty()                          ? (now.where.box ? guess : kRejected)
                : guessed && IsSameClass(now.label, guess) ? now.label
                                                           : "";
    if (was == nullptr && row.guess.empty()) row.confidence = 1;
    const bool relabelled =
        was != nullptr && !now.label.empty() && row.guess.empty() && !IsSameClass(now.label, guess);
    if (was != nullptr && row.guess.empty()) row.confidence = std::min(was->confidence.value_or(1), 0.9999F);
    if (relabelled) row.guess = guess;
    const bool changed = was == nullptr
                             ? !row.IsOpenGuess() && !(stale && !now.where.box && now.guess.empty())
                             : !IsSameClass(now.label, Renamed(renames, was->label)) ||
                                   (has_guesses && now.guess.empty() != was->guess.empty());
    if (changed) touched.insert(now.id);
    if (now.where.box ? (changed || row.IsOpenGuess()) && !(row.label.empty() && row.guess.empty())
                      : changed && now.label.empty())
      rows.push_back(std::move(row));
  }
  std::erase_if(rows, [&](const Statement& row) { return !touched.contains(row.id); });
  return rows;
}

Edits EditsOf(const Table& table, const std::vector<Pair>& pairs, std::span<const Answer> written,
              ModelKind kind, Progress& progress) {
  if (kind == ModelKind::kTopics) return {.statements = NamedTopics(pairs)};
  const bool has_guesses = table.Find("guess").has_value();
  const auto count = [&](const auto& is) {
    return std::ranges::count_if(pairs, [&](const Pair& pair) { return pair.now.IsOpenGuess() && is(pair); });
  };
  const bool stale =
      kind == ModelKind::kDetector
          ? 2 * count([](const Pair& pair) { return pair.was == nullptr; }) >
                std::max<Index>(4, count([](const Pair&) { return true; }))
          : count([](const Pair& pair) { return pair.was != nullptr && !IsSameConfidence(pair); }) > 1;
  if (stale)
    progress.Note(
        fmt::format("{} is from an earlier run than the last, so only corrected and confirmed guesses count. "
                    "Change your own labels in the newest table.",
                    table.name));
  Edits edits{.renames = stale ? Renames() : FindRenames(pairs, written, progress)};
  if (kind == ModelKind::kDetector) edits.statements = EditsOfBoxes(pairs, edits.renames, stale, has_guesses);
  for (std::size_t i = 0; kind != ModelKind::kDetector && i < pairs.size(); ++i) {
    if (std::optional<Statement> edit = EditOfLabel(pairs[i], edits.renames, stale, has_guesses, kind))
      edits.statements.push_back(std::move(*edit));
  }
  return edits;
}

}  // namespace

Edits FindEdits(const Table& table, std::span<const Answer> written, ModelKind kind, Progress& progress) {
  const std::vector<Pair> pairs = PairUp(table, written, kind);
  RequireKnownGuesses(pairs, written);
  return EditsOf(table, pairs, written, kind, progress);
}

Index CountStrangeRows(const Table& table, std::span<const Answer> written) {
  const auto key = [](const Answer& row) {
    return fmt::format("{}\n{}\n{}", row.id, row.guess, row.confidence.value_or(-1));
  };
  std::unordered_set<std::string> known;
  for (const Answer& row : written) known.insert(key(row));
  return std::ranges::count_if(ReadAnswers(table),
                               [&](const Answer& row) { return !known.contains(key(row)); });
}

Edits FindEdits(const Table& table, ModelKind kind, Progress& progress) {
  // What must have been written: a guess has itself as its label, and a given label is as it is now.
  std::vector<Statement> rows = ReadStatements(table);
  std::vector<Answer> written(rows.begin(), rows.end());
  std::vector<Pair> pairs;
  std::vector<Statement> given;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].guess.empty() && rows[i].guess != kRejected) written[i].label = rows[i].guess;
    const bool is_given = kind != ModelKind::kTopics &&
                          (IsGiven(rows[i]) || (rows[i].guess == kRejected && rows[i].label.empty()));
    if (is_given && kind != ModelKind::kDetector)
      given.push_back(Saying(rows[i], rows[i].label, rows[i].guess));
    const bool emptied = kind == ModelKind::kClassifier && rows[i].label.empty() && rows[i].guess.empty() &&
                         rows[i].confidence == 1;
    if (emptied) given.push_back(Saying(rows[i], "", kTakenBack));
    if (rows[i].guess == kRejected || kind == ModelKind::kTopics) written[i].label.clear();
    if (is_given && kind == ModelKind::kDetector && rows[i].confidence < 1)
      written[i].guess = rows[i].label;  // It was confirmed.
    pairs.push_back(
        {std::move(rows[i]), is_given && kind == ModelKind::kDetector && written[i].guess != written[i].label
                                 ? nullptr
                                 : &written[i]});
  }
  Edits edits = EditsOf(table, pairs, written, kind, progress);
  edits.statements.insert(edits.statements.begin(), given.begin(), given.end());
  return edits;
}

}  // namespace fewsight
