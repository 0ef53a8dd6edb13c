#include "fewsight/pipeline/items.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/model/as_features.h"
#include "fewsight/pipeline/groups.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {
namespace {

// For images, describe(items) sets the pipeline and returns the rows.
template <class DescribeImages>
Items Describe(Collection opened, const Source& source, const DescribeImages& describe, Progress& progress) {
  Items items = StartItems(std::move(opened), source, progress);
  Collection& collection = items.collection;
  Descriptions& rows = items.rows;
  const std::vector<Index> groups =
      source.groups.empty() ? std::vector<Index>() : ReadGroups(source.groups, collection);
  PlacedBoxes boxes = source.regions.empty()
                          ? PlacedBoxes()
                          : ReadRegions(source.regions, collection, *items.cache, progress);
  items.layout.regions = std::move(boxes.regions);

  if (collection.has_images()) {
    rows = describe(items);
    rows.failures.merge(boxes.unsearched);
    for (const auto& [item, reason] : rows.failures)
      collection.skipped.push_back({items.IdOfItem(item), reason});
  } else {
    if (collection.is_sparse()) items.words.counts.push_back(std::exchange(collection.sparse, {}));
    rows.values = items.words.counts.empty() ? std::move(collection.matrix) : Matrix(collection.size(), 0);
    rows.item_of_row.resize(rows.values.rows());
    std::iota(rows.item_of_row.begin(), rows.item_of_row.end(), 0);
  }
  items.listed = std::ranges::lower_bound(rows.item_of_row, collection.size()) - rows.item_of_row.begin();
  if (!source.partial && items.listed == 0 && std::ssize(rows.failures) >= collection.size()) {
    const auto& [item, reason] = *rows.failures.begin();
    throw InputError("{}: none of its images could be read. {}: {}.", collection.path.string(),
                     items.IdOfItem(item), reason);
  }
  PoolGroups(rows.values, rows.item_of_row, groups);
  for (SparseMatrix& counts : items.words.counts) PoolGroups(counts, rows.item_of_row, groups);
  return items;
}

void RefuseFeaturesOfMatrix(const Collection& collection, const FeatureOptions& options) {
  if (!collection.has_images() && (!options.names.empty() || options.parts != 1)) {
    throw InputError("{}: is a matrix, so its columns are the features. Leave out --features and --parts.",
                     collection.path.string());
  }
}

// A model may be applied to photos in which nothing is found, but none can be learnt from them.
Items RequireRows(Items items) {
  if (items.listed > 0) return items;
  throw InputError(
      "{}: no face or other region was found in the images that could be read. Give other --regions, such as "
      "grid.",
      items.collection.path.string());
}

Vocabularies VisualKinds() { return {{&kKeypointWords}, {&kDenseWords}, {&kColourWords}}; }

}  // namespace

std::string Items::IdOfItem(Index item) const {
  return item < collection.size() ? collection.ids[item]
                                  : EscapeBytes(collection.images.file(item)->string());
}

std::vector<std::string> Items::FeatureNames(Progress& progress) const {
  return pipeline ? pipeline->Names(progress) : collection.columns;
}

std::vector<Index> Items::RowsMeant(Index item, const Label& label) const {
  const std::vector<Index>& item_of_row = rows.item_of_row;
  const auto range = std::ranges::equal_range(item_of_row, item);
  std::vector<Where> places;
  const Index first = range.begin() - item_of_row.begin();
  for (Index row = first; row < first + std::ssize(range); ++row) places.push_back(where(row));
  if (label.where.box && layout.regions.empty()) {
    throw InputError(
        "{}: labels a box, but whole items are being classified. Give the --regions that it was labelled "
        "with.",
        label.place);
  }
  std::vector<Index> meant = PiecesMeant(label, places);
  // Another frame may lie beyond a cut.
  if (layout.frame_rate && label.where.seconds && meant.size() == 1 &&
      std::abs(places[meant[0]].seconds.value_or(*label.where.seconds) - *label.where.seconds) > 0.05) {
    throw InputError(
        "{}: --frames {} gives no frame at {} s. Label the time of a frame, or leave out --frames.",
        label.place, *layout.frame_rate, *label.where.seconds);
  }
  for (Index& row : meant) row += first;
  return meant;
}

AnyMatrix Items::TakeMatrix() {
  if (!words.counts.empty()) return {.sparse = std::exchange(words.counts[0], {})};
  return {std::exchange(rows.values, Matrix(rows.values.rows(), 0))};
}

std::string Items::Name(Index row) const {
  if (const std::optional<Box> box = where(row).box)
    return fmt::format("{} at {:.0f},{:.0f}", Id(row), box->x, box->y);
  return where(row).seconds ? fmt::format("{} at {:g} s", Id(row), *where(row).seconds) : Id(row);
}

Subject Items::AsSubject(const std::string& method) const {
  const Path path = (std::filesystem::absolute(collection.path) / "").lexically_normal().parent_path();
  Subject subject{.title = EscapeBytes(path.filename().string()),
                  .subtitle = features().cols() == 0
                                  ? method + (pipeline ? " \u00b7 words" : "")
                                  : fmt::format("{} \u00b7 {} {}", method, features().cols(),
                                                pipeline ? pipeline->name + " features" : "columns"),
                  .rows = features().rows(),
                  .skipped = std::ssize(collection.skipped),
                  .name = [this](Index row) { return Name(row); }};
  if (pipeline && pictured)
    subject.picture = [this](Index row, int side) {
      return AsExtractor().Picture(rows.item_of_row[row], where(row), side);
    };
  return subject;
}

Items StartItems(Collection collection, const Source& source, Progress& progress) {
  return {.collection = std::move(collection),
          .layout = {.frame_rate = source.frame_rate},
          .cache = std::make_unique<Cache>(source.cache, progress),
          .pictured = !source.partial};
}

void ChooseFeatures(Items& items, const Source& source, FeatureOptions options, Progress& progress) {
  items.pipeline = options.ready != nullptr ? std::optional(*options.ready) : std::nullopt;
  if (items.pipeline) return;
  const ImageStats stats = MeasureImages(items.collection.images, *items.cache, progress);
  const auto histograms = [&] {
    constexpr double kShare = 0.125;  // Of the words that topics use, because these rows are dense.
    items.pipeline = {.deep_range = stats.deep_range};
    CountedWords words{VisualKinds()};
    LearnVocabularies(items.AsExtractor(), kShare, /*seed=*/0, words, progress);
    return MakeWordHistograms(std::move(words.vocabularies));
  };
  if (options.names.empty() && source.regions == "faces") options.names = {"faces"};
  items.pipeline = ChoosePipeline(stats, options, histograms, kModelsAsFeatures, progress);
  progress.Note(
      fmt::format("Features: {}, {} numbers an image.", items.pipeline->name, items.pipeline->size()));
}

Items DescribeCollection(Collection collection, const Source& source, const FeatureOptions& options,
                         Progress& progress) {
  RefuseFeaturesOfMatrix(collection, options);
  collection.MakeDense();
  const auto describe = [&](Items& items) {
    ChooseFeatures(items, source, options, progress);
    return items.AsExtractor().DescribeAll(progress);
  };
  return RequireRows(Describe(std::move(collection), source, describe, progress));
}

Items DescribeCollection(Collection collection, const Source& source,
                         const std::optional<FeaturePipeline>& pipeline, Progress& progress) {
  collection.MakeDense();
  return DescribeWithWords(std::move(collection), source, {.pipeline = pipeline}, progress);
}

Items DescribeWithWords(Collection collection, const Source& source, FeatureOptions options, bool paper,
                        std::uint64_t seed, Progress& progress) {
  RefuseFeaturesOfMatrix(collection, options);
  if (paper) options.names = {"words"};
  const auto describe = [&](Items& items) {
    Vocabularies& vocabularies = items.words.vocabularies;
    const auto visual = [&] {
      vocabularies = paper ? Vocabularies{{&kMserWords}} : VisualKinds();
      return nullptr;
    };
    items.pipeline = ChoosePipeline(MeasureImages(items.collection.images, *items.cache, progress), options,
                                    visual, kModelsAsFeatures, progress);
    if (items.pipeline->Patches() != nullptr) vocabularies.insert(vocabularies.begin(), {&kPatchWords});
    progress.Note(fmt::format("Features: {}.", items.pipeline->name));
    if (vocabularies.empty()) return items.AsExtractor().DescribeAll(progress);
    LearnVocabularies(items.AsExtractor(), /*share=*/1, seed, items.words, progress);
    return CountWords(items.AsExtractor(), items.words, progress);
  };
  return RequireRows(Describe(std::move(collection), source, describe, progress));
}

Items DescribeWithWords(Collection collection, const Source& source, const Model& model, Progress& progress) {
  const auto describe = [&](Items& items) {
    items.pipeline = model.pipeline.value();
    items.words.vocabularies = model.vocabularies;
    return model.vocabularies.empty() ? items.AsExtractor().DescribeAll(progress)
                                      : CountWords(items.AsExtractor(), items.words, progress);
  };
  return Describe(std::move(collection), source, describe, progress);
}

}  // namespace fewsight
