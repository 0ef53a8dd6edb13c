#include "fewsight/jobs/detect.h"

#include <fmt/format.h>

#include "fewsight/base/text.h"
#include "fewsight/detect/hog/calibrate.h"
#include "fewsight/formats/csv.h"
#include "fewsight/jobs/detect_report.h"
#include "fewsight/model/as_features.h"
#include "fewsight/pipeline/detection_dataset.h"

namespace fewsight {
namespace {

constexpr int kWholeFrames = 100'000;

Items OpenPhotos(const Source& source, Progress& progress) {
  Items items = StartItems(source.Open(progress), source, progress);
  if (!items.collection.has_images())
    throw InputError("{}: is a matrix, and a detector needs images. Give it those.", source.path.string());
  if (!source.regions.empty() || !source.groups.empty())
    throw InputError("A detector looks at whole photos. Leave out --regions and --groups.");
  return items;
}

std::vector<Detection> Keep(const Detector& detector, std::vector<Detection> found,
                            std::optional<float> min_confidence) {
  std::erase_if(found, [&](const Detection& one) {
    return one.confidence < min_confidence.value_or(detector.classes[one.label].threshold);
  });
  std::ranges::stable_sort(found, std::greater(), &Detection::confidence);
  return found;
}

std::vector<Scanned> ScanVideo(const Detector& detector, const Path& path, Index item, double rate,
                               std::optional<float> min_confidence, const Progress& progress) {
  VideoReader reader(path, rate, kWholeFrames);
  std::vector<Scanned> frames;
  for (bool more = true; more;) {
    std::vector<Image> batch;
    while (more && std::ssize(batch) < 2 * Index{ThreadCount()}) {
      std::optional<Image> frame = reader.Next();
      more = frame.has_value();
      if (more) batch.push_back(std::move(*frame));
    }
    const Index first = std::ssize(frames);
    frames.resize(first + batch.size());
    ParallelEach(std::ssize(batch), [&](Index i) {
      progress.ThrowIfCancelled();
      const ImageShape shape = batch[i].shape;
      frames[first + i] = {item, static_cast<double>(first + i) / rate, shape,
                           Keep(detector, detector.Detect(Photo(batch[i], shape)), min_confidence)};
    });
  }
  return frames;
}

std::vector<Scanned> ScanAll(const Detector& detector, Items& items, const Source& source,
                             std::optional<float> min_confidence, Progress& progress) {
  Collection& collection = items.collection;
  const ImageSet& images = collection.images;
  std::vector<std::vector<Scanned>> by_item(collection.size());
  std::vector<std::optional<std::string>> reasons(collection.size());
  detector.Prepare(progress);
  progress.Begin("Detecting", collection.size());
  ParallelEach(collection.size(), [&](Index item) {
    reasons[item] = ReasonForFailure([&] {
      if (images.is_video(item)) {
        by_item[item] = ScanVideo(detector, *images.file(item), item, source.frame_rate.value_or(1),
                                  min_confidence, progress);
        return;
      }
      const ImageShape shape = images.Header(item).shape;
      const Photo photo(images.Decode(item, {detector.MinSide(shape), detector.pipeline.deep_range}), shape);
      by_item[item] = {{item, std::nullopt, shape, Keep(detector, detector.Detect(photo), min_confidence)}};
    });
    progress.Advance();
  });
  std::vector<Scanned> all;
  for (Index item = 0; item < collection.size(); ++item) {
    if (reasons[item]) collection.skipped.push_back({collection.ids[item], *reasons[item]});
    std::ranges::move(by_item[item], std::back_inserter(all));
  }
  if (all.empty() && !source.partial)
    throw InputError("{}: none of its images could be read. {}: {}.", collection.path.string(),
                     collection.skipped.back().id, collection.skipped.back().reason);
  return all;
}

// Of a photo that a person boxed, it counts those boxes.
std::string FormatCounts(const Detector& detector, const Items& items, std::span<const Scanned> scanned,
                         const TrainingFindings* training) {
  std::map<Index, const AnnotatedImage*> boxed;
  for (std::size_t i = 0; training != nullptr && i < training->items.size(); ++i)
    boxed[training->items[i]] = &training->dataset.photos[i];
  const bool seconds =
      std::ranges::any_of(scanned, [](const Scanned& one) { return one.seconds.has_value(); });
  std::string csv = seconds ? "id,label,count,seconds\n" : "id,label,count\n";
  for (const Scanned& one : scanned) {
    for (int label = 0; label < std::ssize(detector.classes); ++label) {
      const Index count = boxed.contains(one.item)
                              ? std::ranges::count(boxed[one.item]->boxes, label, &GroundTruthBox::label)
                              : std::ranges::count(one.found, label, &Detection::label);
      AppendCsvRow(csv,
                   {items.collection.ids[one.item], detector.classes[label].name, std::to_string(count)});
      if (seconds) csv.insert(csv.size() - 1, one.seconds ? fmt::format(",{:.2f}", *one.seconds) : ",");
    }
  }
  return csv;
}

Run ScanAndReport(std::string command, const Detector& detector, Items& items, const Source& source,
                  std::optional<float> min_confidence, const TrainingFindings* training, Progress& progress) {
  const std::vector<Scanned> scanned = ScanAll(detector, items, source, min_confidence, progress);
  Run run = StartRun(std::move(command), source, items);
  run.options["kind"] = "detector";
  if (min_confidence) run.options["min-confidence"] = fmt::to_string(*min_confidence);
  for (const auto& [item, seconds, shape, found] : scanned) {
    const std::string& id = items.collection.ids[item];
    if (found.empty()) run.results.push_back({.id = id, .where = {.seconds = seconds}});
    for (const Detection& one : found)
      run.results.push_back({id,
                             detector.classes[one.label].name,
                             one.confidence,
                             detector.classes[one.label].name,
                             {one.box, seconds}});
  }
  run.tables["counts.csv"] = FormatCounts(detector, items, scanned, training);

  items.pipeline = detector.pipeline;
  for (const Scanned& one : scanned) {
    items.rows.item_of_row.push_back(one.item);
    items.rows.where.push_back({.seconds = one.seconds});
  }
  items.rows.values = Matrix(std::ssize(scanned), 0);
  Subject subject = items.AsSubject("");
  subject.subtitle =
      fmt::format("{}, {} method", run.command, detector.channels.curvature ? "paper" : "default");
  run.report = RenderDetectionReport(subject, detector, scanned, training, progress);
  return run;
}

FeaturePipeline ChooseRescorer(const DetectOptions& options, const Items& items, Progress& progress) {
  if (options.features.ready != nullptr) return *options.features.ready;
  const ImageStats stats = MeasureImages(items.collection.images, *items.cache, progress);
  if (options.features.names.empty()) return {.name = "own", .deep_range = stats.deep_range};
  FeaturePipeline pipeline =
      ChoosePipeline(stats, options.features, [] { return nullptr; }, kModelsAsFeatures, progress);
  if (pipeline.Patches() == nullptr || options.method == Method::kPaper)
    throw InputError(
        "detect has its own features. Only --features dinov2-small can be added, and not to --method paper.");
  return pipeline;
}

// If a photo vanishes meanwhile, it starts again without that one.
std::pair<AttachedBoxes, TrainedDetector> Train(std::span<const Path> boxes, Collection& collection,
                                                const DetectorOptions& options, Progress& progress) {
  const std::vector<Skipped> skipped = collection.skipped;
  std::optional<std::string> failure;
  for (std::size_t photos = 0;; collection.skipped = skipped) {
    AttachedBoxes read = AttachBoxes(boxes, collection, options.pipeline.deep_range, progress);
    if (failure && read.items.size() >= photos) throw InputError("{}", *failure);
    photos = read.items.size();
    TrainedDetector trained;
    failure = ReasonForFailure([&] { trained = TrainDetector(read.dataset, options, progress); });
    if (!failure) return {std::move(read), std::move(trained)};
  }
}

}  // namespace

Run Detect(const DetectOptions& options, Progress& progress) {
  Items items = OpenPhotos(options.input, progress);
  const DetectorOptions learning{
      options.method == Method::kPaper ? std::optional(options.parts) : std::nullopt,
      ChooseRescorer(options, items, progress), options.seed};
  auto [read, trained] = Train(options.boxes, items.collection, learning, progress);
  const auto& [dataset, dataset_items] = read;
  auto& [detector, held_out] = trained;
  for (const ClassDetector& one : detector.classes) {
    if (one.templates.empty())
      progress.Note(fmt::format("{} will not be found: it has no box, or no background, to learn from.",
                                Quote(one.name)));
  }
  if (std::ranges::all_of(detector.classes, [](const ClassDetector& one) { return one.templates.empty(); }))
    throw InputError(
        "{}: the boxes fill their photos, which leaves no background to learn from. Add photos without "
        "objects, each as a row with only its id.",
        options.boxes[0].string());
  double precision = 0;
  for (int label = 0; label < std::ssize(detector.classes); ++label)
    precision += AveragePrecision(CurveOf(dataset, held_out, label, &Detection::confidence), Protocol::kVoc) /
                 static_cast<double>(detector.classes.size());
  progress.Note(fmt::format(
      "Learnt from {} boxes on {} photos.{}", detector.boxes, detector.photos,
      held_out.empty() ? "" : fmt::format(" Average precision on those held out: {:.2f}.", precision)));

  const TrainingFindings training{dataset, dataset_items, held_out};
  Run run =
      ScanAndReport("detect", detector, items, options.input, options.min_confidence, &training, progress);
  for (const Path& boxes : options.boxes) run.inputs.emplace("boxes", boxes);
  run.options.insert({{"method", MethodName(options.method)},
                      {"features", detector.pipeline.name},
                      {"seed", fmt::to_string(options.seed)}});
  for (const auto& [name, used] : {std::pair("curvature", options.parts.curvature),
                                   {"self-similarity", options.parts.self_similarity},
                                   {"selection", options.parts.selection}}) {
    if (!used) run.options["without"] += (run.Option("without").empty() ? "" : ",") + std::string(name);
  }
  run.detector = std::move(detector);
  return run;
}

Run ApplyDetector(const Detector& detector, const Source& source, std::optional<float> min_confidence,
                  Progress& progress) {
  Items items = OpenPhotos(source, progress);
  return ScanAndReport("apply", detector, items, source, min_confidence, nullptr, progress);
}

}  // namespace fewsight
