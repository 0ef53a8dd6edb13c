#include "fewsight/jobs/items.h"

#include <algorithm>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/base/limits.h"
#include "fewsight/io/text.h"

namespace fewsight {
namespace {

std::string IdOf(const Collection& collection, Index item) {
  return item < collection.size() ? collection.ids[item]
                                  : EscapeBytes(collection.images.file(item)->string());
}

void DescribeImages(Items& items, Progress& progress) {
  Collection& collection = items.collection;
  Descriptions described = DescribeAll(*items.recipe, collection.images, progress);
  items.features = std::move(described.values);
  for (Index item = 0; item < items.features.rows(); ++item) {
    if (const auto failure = described.failures.find(item); failure != described.failures.end()) {
      collection.skipped.push_back({IdOf(collection, item), failure->second});
      continue;
    }
    const Index row = std::ssize(items.item_of_row);
    if (row < item) std::ranges::copy(items.features.row(item), items.features.row(row).begin());
    items.item_of_row.push_back(item);
  }
  items.features.Truncate(std::ssize(items.item_of_row));
  if (items.item_of_row.empty() || items.item_of_row[0] >= collection.size()) {
    throw InputError("{}: none of its {} images could be read. {}: {}.", collection.path.string(),
                     collection.size(), collection.ids[0], described.failures.at(0));
  }
}

}  // namespace

Subject Items::AsSubject(const std::string& method) const {
  const Path path = (std::filesystem::absolute(collection.path) / "").lexically_normal().parent_path();
  Subject subject{.title = EscapeBytes(path.filename().string()),
                  .subtitle = fmt::format("{} \u00b7 {} {}", method, features.cols(),
                                          recipe ? recipe->name + " features" : "columns"),
                  .ids = ids,
                  .skipped = std::ssize(collection.skipped)};
  if (recipe) {
    subject.picture = [this](Index row, int side) {
      return collection.images.Decode(item_of_row[row], {side, recipe->deep_range});
    };
  }
  return subject;
}

Items DescribeCollection(Collection collection, const FeatureOptions& options, Progress& progress) {
  std::optional<Recipe> recipe;
  if (collection.has_images()) {
    recipe = ChooseRecipe(collection.images, options, progress);
    progress.Note(fmt::format("Features: {}, {} numbers an image.", recipe->name, recipe->size()));
  } else if (!options.names.empty()) {
    throw InputError("{}: is a matrix, so its columns are the features. Leave out --features.",
                     collection.path.string());
  }
  return DescribeCollection(std::move(collection), std::move(recipe), progress);
}

Items DescribeCollection(Collection collection, std::optional<Recipe> recipe, Progress& progress) {
  Items items{.collection = std::move(collection), .recipe = std::move(recipe)};
  if (items.recipe) {
    DescribeImages(items, progress);
  } else {
    items.features = std::move(items.collection.matrix);
    items.item_of_row.resize(items.features.rows());
    std::iota(items.item_of_row.begin(), items.item_of_row.end(), 0);
  }
  items.ids.reserve(items.item_of_row.size());
  for (const Index item : items.item_of_row) items.ids.push_back(IdOf(items.collection, item));
  items.listed =
      std::ranges::lower_bound(items.item_of_row, items.collection.size()) - items.item_of_row.begin();
  return items;
}

Supervision NumberClasses(const Items& items, const std::map<Index, std::string>& labels,
                          std::vector<std::string> more_classes, Progress& progress) {
  Supervision supervision{.classes = std::move(more_classes)};
  std::vector<std::string>& classes = supervision.classes;
  for (const auto& [item, label] : labels) {
    if (std::ranges::binary_search(items.item_of_row, item)) classes.push_back(label);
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

  Examples& examples = supervision.examples;
  examples.class_count = static_cast<int>(classes.size());
  for (const auto& [item, label] : labels) {
    const auto row = std::ranges::lower_bound(items.item_of_row, item);
    const auto name = std::ranges::lower_bound(classes, label, NaturalLess);
    if (row != items.item_of_row.end() && *row == item) {
      examples.Add(row - items.item_of_row.begin(), static_cast<int>(name - classes.begin()));
      continue;
    }
    const Skipped& skipped =
        *std::ranges::find(items.collection.skipped, IdOf(items.collection, item), &Skipped::id);
    if (name == classes.end() || *name != label) {
      throw InputError("No example of {} could be read. {}: {}. Do that, or label another image.",
                       Quote(label), skipped.id, skipped.reason);
    }
    progress.Note(fmt::format("The label of {} is not used: {}.", skipped.id, skipped.reason));
  }
  return supervision;
}

}  // namespace fewsight
