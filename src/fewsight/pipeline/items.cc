#include "fewsight/pipeline/items.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/model/as_features.h"
#include "fewsight/pipeline/groups.h"
#include "fewsight/pipeline/pictures.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {
namespace {

constexpr double kSameMoment = 0.05;  // In seconds.

bool EndsBefore(const Path& video, double seconds) {
  bool goes_on = false;
  ReasonForFailure([&] {
    goes_on = VideoReader(video, /*rate=*/4, /*side=*/16, std::max(0.0, seconds - 1)).Next().has_value();
  });
  return !goes_on;
}

Descriptions DescribeImages(Items& items, const Source& source, const ItemRequest& request,
                            Progress& progress) {
  if (request.of_model != nullptr) {
    items.pipeline = request.of_model->pipeline.value();
    items.words.vocabularies = request.of_model->vocabularies;
  } else {
    ChooseFeatures(items, source, request, progress);
  }
  if (items.words.vocabularies.empty()) return items.AsExtractor().DescribeAll(progress);
  if (request.of_model == nullptr)
    LearnVocabularies(items.AsExtractor(), /*share=*/1, request.seed, items.words, progress);
  return CountWords(items.AsExtractor(), items.words, progress);
}

// Each row of a matrix is an item.
Descriptions TakeRows(Items& items, const Source& source, const ItemRequest& request) {
  Collection& collection = items.collection;
  if (!request.features.names.empty() || request.features.parts != 1)
    throw InputError("{}: is a matrix, so its columns are the features. Leave out --features and --parts.",
                     collection.path.string());
  items.chosen = source.described.value_or(FeatureOptions());
  if (!request.keep_sparse) collection.MakeDense();
  AnyMatrix matrix = std::exchange(collection.matrix, {});
  if (matrix.is_dense())
    return {.values = std::move(matrix.dense), .item_of_row = CountUpTo(collection.size())};
  items.words.counts.push_back(std::move(matrix.sparse));
  return {.values = Matrix(collection.size(), 0), .item_of_row = CountUpTo(collection.size())};
}

}  // namespace

std::string Items::IdOfItem(Index item) const {
  return item < collection.size() ? collection.ids[item]
                                  : EscapeBytes(collection.images.file(item)->string());
}

std::vector<std::string> Items::FeatureNames(Progress& progress) const {
  return pipeline ? pipeline->Names(progress) : collection.columns;
}

std::vector<Index> Items::RowsMeant(const Statement& label) const {
  const std::vector<Index>& item_of_row = rows.item_of_row;
  const auto range = std::ranges::equal_range(item_of_row, label.item);
  std::vector<Where> places;
  const Index first = range.begin() - item_of_row.begin();
  for (Index row = first; row < first + std::ssize(range); ++row) places.push_back(where(row));
  const auto refuse = [&](const std::string& reason) {
    if (!label.seen) throw InputError("{}: {}", label.place, reason);
    return std::vector<Index>();
  };
  if (label.where.box && layout.regions.empty() &&
      std::ranges::none_of(places, [](const Where& place) { return place.box.has_value(); }))
    return refuse(
        "labels a box, but whole items are being classified. Give the --regions that it was labelled with.");
  std::vector<Index> meant = PiecesMeant(label.where, places);
  if (label.where.seconds && meant.size() == 1 &&
      std::abs(places[meant[0]].seconds.value_or(*label.where.seconds) - *label.where.seconds) >
          kSameMoment) {
    const double seconds = *label.where.seconds;
    // Another frame may lie beyond a cut.
    if (layout.frame_rate)
      return refuse(
          fmt::format("--frames {} gives no frame at {} s. Label the time of a frame, or leave out --frames.",
                      *layout.frame_rate, seconds));
    if (meant[0] + 1 == std::ssize(places) && EndsBefore(*collection.images.file(label.item), seconds))
      return refuse(fmt::format("{} ends before {} s. Give the time in seconds from its start.",
                                Quote(label.id), seconds));
  }
  for (Index& row : meant) row += first;
  return meant;
}

AnyMatrix Items::TakeMatrix() {
  if (!words.counts.empty()) return {.sparse = std::exchange(words.counts[0], {})};
  return {std::exchange(rows.values, Matrix(rows.values.rows(), 0))};
}

InputSpec Items::AsInput(const Source& source) const {
  return {.pipeline = chosen.ready ? std::optional(*chosen.ready) : std::nullopt,
          .columns = collection.columns,
          .vocabularies = words.vocabularies,
          .crops = !source.regions.empty(),
          .regions = source.regions.kind == RegionKind::kFile ? RegionKind::kWhole : source.regions.kind};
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
  Items items{
      .collection = std::move(collection),
      .layout = {.frame_rate = source.frame_rate},
      .cache = source.open_cache ? source.open_cache : std::make_shared<Cache>(source.cache, progress),
      .pictured = !source.partial};
  items.memory = std::make_shared<IdMemory>(
      items.collection, source.fingerprinted ? FingerprintAll(items.collection, *items.cache, progress)
                                             : std::vector<Fingerprint>());
  if (!source.out.empty())
    items.memory->Recall(std::filesystem::weakly_canonical(std::filesystem::absolute(source.out)));
  return items;
}

void ChooseFeatures(Items& items, const Source& source, const ItemRequest& request, Progress& progress) {
  FeatureOptions& chosen = items.chosen = request.features;
  Vocabularies& of_topics = items.words.vocabularies;
  if (!chosen.ready) {
    const ImageStats stats = MeasureImages(items.collection.images, *items.cache, progress);
    const auto words = [&]() -> std::unique_ptr<Extractor> {
      constexpr double kShare = 0.125;  // Of the words that topics use, because other jobs' rows are dense.
      CountedWords visual{.vocabularies = {{&kKeypointWords}, {&kDenseWords}, {&kColourWords}}};
      if (request.topic_words) {
        of_topics = request.topic_words == Method::kPaper ? Vocabularies{{&kMserWords}} : visual.vocabularies;
        return nullptr;
      }
      items.pipeline = {.deep_range = stats.deep_range};
      LearnVocabularies(items.AsExtractor(), kShare, /*seed=*/0, visual, progress);
      return MakeWordHistograms(std::move(visual.vocabularies));
    };
    if (request.topic_words == Method::kPaper) chosen.names = {"words"};
    if (chosen.names.empty() && source.regions.kind == RegionKind::kFaces && !request.topic_words)
      chosen.names = {"faces"};
    chosen.ready =
        std::make_shared<FeaturePipeline>(ChoosePipeline(stats, chosen, words, kModelsAsFeatures, progress));
    progress.Note(
        fmt::format("Features: {}{}.", chosen.ready->name,
                    request.topic_words ? "" : fmt::format(", {} numbers an image", chosen.ready->size())));
  }
  items.pipeline = *chosen.ready;
  if (request.topic_words && items.pipeline->info().token_width > 0)
    of_topics.insert(of_topics.begin(), {&kPatchWords});
}

Items LoadItems(Collection opened, const Source& source, const ItemRequest& request, Progress& progress) {
  return LoadItems(StartItems(std::move(opened), source, progress), source, request, progress);
}

Items LoadItems(Items items, const Source& source, const ItemRequest& request, Progress& progress) {
  Collection& collection = items.collection;
  Descriptions& rows = items.rows;
  for (const Path& example : request.examples) collection.images.Add(example);
  if (!source.groups.empty()) items.groups = ReadGroups(source.groups, collection, *items.memory, progress);
  PlacedBoxes boxes = ReadRegions(source.regions, collection, *items.memory, *items.cache, progress);
  items.layout.regions = std::move(boxes.regions);

  rows = collection.has_images() ? DescribeImages(items, source, request, progress)
                                 : TakeRows(items, source, request);
  rows.failures.merge(boxes.unsearched);
  for (const auto& [item, reason] : rows.failures)
    collection.skipped.push_back({.id = items.IdOfItem(item), .reason = reason});
  items.listed = std::ranges::lower_bound(rows.item_of_row, collection.size()) - rows.item_of_row.begin();
  if (!source.partial && items.listed == 0 && std::ssize(rows.failures) >= collection.size()) {
    const auto& [item, reason] = *rows.failures.begin();
    throw InputError("{}: none of its images could be read. {}: {}.", collection.path.string(),
                     items.IdOfItem(item), reason);
  }
  if (items.listed == 0 && request.of_model == nullptr)
    throw InputError(
        "{}: no face or other region was found in the images that could be read. Give other --regions, such "
        "as grid.",
        collection.path.string());
  PoolGroups(rows.values, rows.item_of_row, items.groups);
  for (SparseMatrix& counts : items.words.counts) PoolGroups(counts, rows.item_of_row, items.groups);
  return items;
}

}  // namespace fewsight
