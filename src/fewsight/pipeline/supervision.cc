#include "fewsight/pipeline/supervision.h"

#include <fmt/format.h>

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/text.h"

namespace fewsight {

namespace {

void NoteSplitGroups(const Items& items, const Supervision& supervision, Progress& progress) {
  std::map<Index, Index> first_of_group;
  const Examples& examples = supervision.examples;
  for (Index i = 0; i < examples.size(); ++i) {
    const Index item = items.rows.item_of_row[examples.rows[i]];
    if (item >= std::ssize(items.groups) || items.groups[item] < 0) continue;
    const Index first = first_of_group.try_emplace(items.groups[item], i).first->second;
    if (examples.classes[first] != examples.classes[i])
      return progress.Note(
          fmt::format("{} and {} are in one group, which shares one answer, and have different labels. Split "
                      "that group, or correct a label.",
                      items.Name(examples.rows[first]), items.Name(examples.rows[i])));
  }
}

}  // namespace

std::vector<Answer> Supervision::Results(const Items& items, Findings findings) const {
  for (const Index row : rejected) findings[row] = {.row = row, .confidence = 1};
  std::vector<Index> given = examples.rows;
  given.insert(given.end(), rejected.begin(), rejected.end());
  return ListAnswers(items, classes, findings, given);
}

void RequireTwoClasses(std::span<const Statement> labels, std::span<const std::string> more_classes,
                       const TableSource& source) {
  std::set<std::string> classes(more_classes.begin(), more_classes.end());
  for (const Statement& given : labels) classes.insert(given.label);
  classes.erase("");
  if (classes.empty()) {
    throw InputError(
        "{}: has no labels. Fill in its label column; a row whose label equals its guess does not count, nor "
        "does one whose photo is missing or has changed.",
        source.name());
  }
  if (classes.size() == 1) {
    throw InputError(
        "{}: names only 1 class, {}, and at least 2 are needed. Label some items of another, such as "
        "\"other\".",
        source.name(), Quote(*classes.begin()));
  }
}

Supervision NumberClasses(const Items& items, std::span<const Statement> labels,
                          std::vector<std::string> more_classes, Progress& progress) {
  Supervision supervision{.classes = std::move(more_classes)};
  std::vector<std::string>& classes = supervision.classes;
  std::vector<std::vector<Index>> rows;
  LabelsByItem by_row;
  for (const Statement& given : labels) {
    const std::vector<Index>& meant = rows.emplace_back(items.RowsMeant(given));
    if (meant.size() > 1 && !given.label.empty()) classes.push_back(given.label);
    for (const Index row : meant) {
      if (meant.size() == 1 || given.guess == kRejected) by_row.Add(row, given);
    }
  }
  const std::map<Index, std::string> firm = by_row.Names();
  for (const auto& [row, name] : firm) {
    if (!name.empty()) classes.push_back(name);
  }
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  std::ranges::sort(classes, NaturalLess);
  if (std::ssize(classes) > limits::kClasses) {
    throw InputError(
        "The labels name {} classes, past the limit of {}. Check that the label column holds classes, not "
        "ids.",
        classes.size(), limits::kClasses);
  }
  const auto number = [&](const std::string& name) {
    return static_cast<int>(std::ranges::lower_bound(classes, name, NaturalLess) - classes.begin());
  };

  supervision.examples.class_count = static_cast<int>(classes.size());
  for (const auto& [row, name] : firm) {
    if (name.empty()) supervision.rejected.push_back(row);
    if (!name.empty()) supervision.examples.Add(row, number(name));
  }
  NoteSplitGroups(items, supervision, progress);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Statement& label = labels[i];
    if (label.label.empty()) continue;
    if (rows[i].size() > 1) {
      std::erase_if(rows[i], [&](Index row) { return firm.contains(row); });
      if (rows[i].empty() && label.seen) continue;
      if (rows[i].empty())
        throw InputError("{}: each part of {} has a label of its own. Remove this row.", label.place,
                         Quote(label.id));
      supervision.bags.push_back({std::move(rows[i]), number(label.label)});
    } else if (rows[i].empty()) {
      const auto failure = items.rows.failures.find(labels[i].item);
      const std::string reason = failure != items.rows.failures.end() ? failure->second
                                 : label.where.box ? "--regions has no such box; add it there"
                                                   : "it has no such crop or frame";
      if (!label.seen && !std::ranges::binary_search(classes, label.label, NaturalLess)) {
        throw InputError("{}: no example of {} can be used. {}: {}. Do that, or label another image.",
                         label.place, Quote(label.label), label.id, reason);
      }
      progress.Note(fmt::format("The label of {} is not used: {}.", label.id, reason));
    }
  }
  if (!classes.empty() && !labels.empty()) {
    std::vector<std::string> quoted(std::min<std::size_t>(classes.size(), 20));
    std::ranges::transform(std::span(classes).first(quoted.size()), quoted.begin(), Quote);
    progress.Note(fmt::format("Labels: {}, in {} classes: {}{}.",
                              supervision.examples.size() + std::ssize(supervision.bags), classes.size(),
                              fmt::join(quoted, ", "), quoted.size() < classes.size() ? " and more" : ""));
  }
  return supervision;
}

}  // namespace fewsight
