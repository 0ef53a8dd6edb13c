#include "fewsight/pipeline/supervision.h"

#include <fmt/format.h>

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/base/text.h"

namespace fewsight {

void RequireTwoClasses(const AttachedLabels& attached, std::span<const std::string> more_classes,
                       const TableSource& source) {
  std::set<std::string> classes(more_classes.begin(), more_classes.end());
  for (const ItemLabel& given : attached.labels) classes.insert(given.label.label);
  if (classes.empty()) {
    throw InputError(
        "{}: has no labels. Fill in its label column; a row whose label equals its guess does not count.",
        source.name());
  }
  if (classes.size() == 1) {
    throw InputError(
        "{}: names only 1 class, {}, and at least 2 are needed. Label some items of another, such as "
        "\"other\".",
        source.name(), Quote(*classes.begin()));
  }
}

Supervision NumberClasses(const Items& items, std::span<const ItemLabel> labels,
                          std::vector<std::string> more_classes, Progress& progress) {
  Supervision supervision{.classes = std::move(more_classes)};
  std::vector<std::string>& classes = supervision.classes;
  std::vector<std::vector<Index>> rows;
  LabelsByItem by_row;
  for (const ItemLabel& given : labels) {
    if (rows.emplace_back(items.RowsMeant(given.item, given.label)).empty()) continue;
    classes.push_back(given.label.label);
    if (rows.back().size() == 1) by_row.Add(rows.back()[0], given.label);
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

  const std::map<Index, std::string> firm = by_row.Names();
  supervision.examples.class_count = static_cast<int>(classes.size());
  for (const auto& [row, name] : firm) supervision.examples.Add(row, number(name));
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Label& label = labels[i].label;
    if (rows[i].size() > 1) {
      std::erase_if(rows[i], [&](Index row) { return firm.contains(row); });
      if (rows[i].empty())
        throw InputError("{}: each part of {} has a label of its own. Remove this row.", label.place,
                         Quote(label.id));
      supervision.bags.push_back({std::move(rows[i]), number(label.label)});
    } else if (rows[i].empty()) {
      const auto failure = items.rows.failures.find(labels[i].item);
      const std::string reason =
          failure != items.rows.failures.end() ? failure->second : "--regions has no such box; add it there";
      if (!std::ranges::binary_search(classes, label.label, NaturalLess)) {
        throw InputError("{}: no example of {} can be used. {}: {}. Do that, or label another image.",
                         label.place, Quote(label.label), label.id, reason);
      }
      progress.Note(fmt::format("The label of {} is not used: {}.", label.id, reason));
    }
  }
  if (!labels.empty()) {
    std::vector<std::string> quoted(std::min<std::size_t>(classes.size(), 20));
    std::ranges::transform(std::span(classes).first(quoted.size()), quoted.begin(), Quote);
    progress.Note(fmt::format("Labels: {}, in {} classes: {}{}.",
                              supervision.examples.size() + std::ssize(supervision.bags), classes.size(),
                              fmt::join(quoted, ", "), quoted.size() < classes.size() ? " and more" : ""));
  }
  return supervision;
}

}  // namespace fewsight
