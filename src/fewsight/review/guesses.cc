#include "fewsight/review/guesses.h"

#include "fewsight/learn/propagation/suggest.h"

namespace fewsight {

Guesses::Guesses(const ReviewItems& reviewed, Progress& progress)
    : guess(reviewed.size(), -1), confidence(reviewed.size()), novelty(reviewed.size()), reviewed_(reviewed) {
  if (reviewed.pool) learner_.emplace(*reviewed.pool, progress);
}

int Guesses::Number(const std::string& name) {
  if (name.empty()) return -1;
  const auto [entry, fresh] = numbers_.try_emplace(name, static_cast<int>(classes.size()));
  if (fresh) classes.push_back(name);
  return entry->second;
}

void Guesses::Adopt(std::span<const Answer> results) {
  std::vector<bool> seen(reviewed_.size());
  detections.clear();
  for (const Answer& answer : results) {
    const std::optional<Index> card = reviewed_.Find(answer.id, answer.where);
    if (!card) continue;
    if (!seen[*card]) guess[*card] = Number(answer.label);
    if (!seen[*card] || reviewed_.of_boxes) confidence[*card] = answer.confidence.value_or(0);
    if (reviewed_.of_boxes && answer.where.box) Number(detections[*card].emplace_back(answer).label);
    seen[*card] = adopted_ = true;
  }
}

Examples Guesses::AsExamples(const CardRows& labels, std::vector<int>& numbers) {
  Examples examples;
  const auto add = [&](Index row, const std::string& name) {
    if (!name.empty()) examples.Add(row, Number(name));
  };
  for (const auto& [card, rows] : labels) add(card, rows[0].label);
  for (const auto& [row, name] : reviewed_.examples) {
    if (!labels.contains(row)) add(row, name);
  }
  numbers = examples.classes;
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  for (int& c : examples.classes)
    c = static_cast<int>(std::ranges::lower_bound(numbers, c) - numbers.begin());
  examples.class_count = static_cast<int>(numbers.size());
  return examples;
}

bool Guesses::Learn(const CardRows& labels) {
  std::vector<int> numbers;
  const Examples examples = AsExamples(labels, numbers);
  if (examples.class_count < 2) {
    std::ranges::fill(guess, -1);
    std::ranges::fill(confidence, 0);
    return adopted_ = false;
  }
  const Propagation learnt = learner_->Learn(examples);
  const bool first = quick_.empty();
  quick_.resize(reviewed_.size());
  for (Index card = 0; card < reviewed_.size(); ++card) {
    const int now = numbers[learnt.predictions.classes[card]];
    const bool changed = std::exchange(quick_[card], now) != now && !first;
    const bool stale = !std::ranges::binary_search(numbers, guess[card]) ||
                       confidence[card] == 1;  // A class or a label that may be gone.
    if (!adopted_ || changed || stale)
      std::tie(guess[card], confidence[card]) = std::pair(now, learnt.predictions.confidence[card]);
    novelty[card] = learnt.novelty[card];
  }
  return true;
}

std::vector<Index> Guesses::Suggest(const CardRows& labels, Index count) {
  std::vector<int> numbers;
  Progress silent;
  return fewsight::Suggest(reviewed_.pool.value(), AsExamples(labels, numbers), count, silent);
}

}  // namespace fewsight
