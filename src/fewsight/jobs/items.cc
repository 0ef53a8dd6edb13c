#include "fewsight/jobs/items.h"

#include <algorithm>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/io/text.h"
#include "fewsight/jobs/groups.h"
#include "fewsight/jobs/regions.h"

namespace fewsight {
namespace {

// `choose` gives the recipe for images.
template <class Choose>
Items Describe(Collection opened, const Source& source, const Choose& choose, Progress& progress) {
  Items items{.collection = std::move(opened),
              .pieces = {.frame_rate = source.frame_rate},
              .cache = std::make_unique<Cache>(source.cache, progress)};
  Collection& collection = items.collection;
  Descriptions& rows = items.rows;
  const std::vector<Index> groups =
      source.groups.empty() ? std::vector<Index>() : ReadGroups(source.groups, collection);
  PlacedBoxes boxes =
      source.regions.empty() ? PlacedBoxes() : ReadRegions(source.regions, collection, progress);
  items.pieces.regions = std::move(boxes.regions);

  if (collection.has_images()) {
    items.recipe = choose(collection.images, *items.cache);
    rows = Describer{collection.images, *items.recipe, items.pieces, *items.cache}.DescribeAll(progress);
    rows.failures.merge(boxes.unsearched);
    for (const auto& [item, reason] : rows.failures)
      collection.skipped.push_back({items.IdOfItem(item), reason});
  } else {
    rows.values = std::move(collection.matrix);
    rows.item_of_row.resize(rows.values.rows());
    std::iota(rows.item_of_row.begin(), rows.item_of_row.end(), 0);
  }
  items.listed = std::ranges::lower_bound(rows.item_of_row, collection.size()) - rows.item_of_row.begin();
  if (items.listed == 0) {
    const auto& [item, reason] = *rows.failures.begin();
    throw InputError("{}: none of its images could be read. {}: {}.", collection.path.string(),
                     items.IdOfItem(item), reason);
  }
  PoolGroups(rows.values, rows.item_of_row, groups);
  return items;
}

}  // namespace

std::string Items::IdOfItem(Index item) const {
  return item < collection.size() ? collection.ids[item]
                                  : EscapeBytes(collection.images.file(item)->string());
}

std::vector<std::string> Items::FeatureNames(Progress& progress) const {
  return recipe ? recipe->Names(progress) : collection.columns;
}

Subject Items::AsSubject(const std::string& method) const {
  const Path path = (std::filesystem::absolute(collection.path) / "").lexically_normal().parent_path();
  Subject subject{.title = EscapeBytes(path.filename().string()),
                  .subtitle = fmt::format("{} \u00b7 {} {}", method, features().cols(),
                                          recipe ? recipe->name + " features" : "columns"),
                  .rows = features().rows(),
                  .skipped = std::ssize(collection.skipped)};
  subject.name = [this](Index row) {
    if (const std::optional<Box> box = where(row).box)
      return fmt::format("{} at {:.0f},{:.0f}", Id(row), box->x, box->y);
    return where(row).seconds ? fmt::format("{} at {:g} s", Id(row), *where(row).seconds) : Id(row);
  };
  if (recipe) {
    subject.picture = [this](Index row, int side) {
      return Describer{collection.images, *recipe, pieces, *cache}.Picture(rows.item_of_row[row], where(row),
                                                                           side);
    };
  }
  return subject;
}

Items DescribeCollection(Collection collection, const Source& source, const FeatureOptions& options,
                         Progress& progress) {
  if (!collection.has_images() && (!options.names.empty() || options.parts != 1)) {
    throw InputError("{}: is a matrix, so its columns are the features. Leave out --features and --parts.",
                     collection.path.string());
  }
  const auto choose = [&](const ImageSet& images, Cache& cache) {
    Recipe recipe = ChooseRecipe(SurveyImages(images, cache, progress), options, progress);
    progress.Note(fmt::format("Features: {}, {} numbers an image.", recipe.name, recipe.size()));
    return recipe;
  };
  return Describe(std::move(collection), source, choose, progress);
}

Items DescribeCollection(Collection collection, const Source& source, const std::optional<Recipe>& recipe,
                         Progress& progress) {
  return Describe(
      std::move(collection), source, [&](const ImageSet&, Cache&) { return recipe.value(); }, progress);
}

}  // namespace fewsight
