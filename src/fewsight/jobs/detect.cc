#include "fewsight/jobs/detect.h"

#include <fmt/format.h>

#include "fewsight/base/text.h"
#include "fewsight/formats/csv.h"
#include "fewsight/jobs/detect_report.h"
#include "fewsight/jobs/detect_summary.h"
#include "fewsight/pipeline/continuation.h"
#include "fewsight/pipeline/detection_dataset.h"
#include "fewsight/pipeline/scanner_choice.h"

namespace fewsight {
namespace {

constexpr int kWholeFrames = 100'000;

std::vector<Scanned> ScanVideo(const Model& model, const Path& path, Index item, double rate,
                               std::optional<float> min_confidence, Progress& progress) {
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
      const Photo photo(batch[i], shape);
      frames[first + i] = {item, static_cast<double>(first + i) / rate, shape,
                           model.Predict({.photo = &photo, .min_confidence = min_confidence}, progress)};
    });
  }
  return frames;
}

std::vector<Scanned> ScanAll(const Model& model, Items& items, std::optional<float> min_confidence,
                             Progress& progress) {
  const auto& detector = model.As<Detector>();
  Collection& collection = items.collection;
  const ImageSet& images = collection.images;
  std::vector<std::vector<Scanned>> by_item(collection.size());
  std::vector<std::optional<std::string>> reasons(collection.size());
  TokenCache cache(*items.cache);
  detector.Prepare(progress);
  progress.Begin("Detecting", collection.size());
  ParallelEach(collection.size(), [&](Index item) {
    reasons[item] = ReasonForFailure([&] {
      if (images.is_video(item)) {
        by_item[item] = ScanVideo(model, *images.file(item), item, items.layout.frame_rate.value_or(1),
                                  min_confidence, progress);
        return;
      }
      const ImageShape shape = images.Header(item).shape;
      const Photo photo(images.Decode(item, {detector.MinSide(shape), model.input.pipeline->deep_range}),
                        shape);
      by_item[item] = {
          {item, std::nullopt, shape,
           model.Predict({.photo = &photo, .min_confidence = min_confidence, .cache = &cache}, progress)}};
    });
    progress.Advance();
  });
  std::vector<Scanned> all;
  for (Index item = 0; item < collection.size(); ++item) {
    if (reasons[item]) collection.skipped.push_back({collection.ids[item], *reasons[item]});
    std::ranges::move(by_item[item], std::back_inserter(all));
  }
  if (all.empty() && items.pictured)
    throw InputError("{}: none of its images could be read. {}: {}.", collection.path.string(),
                     collection.skipped.back().id, collection.skipped.back().reason);
  return all;
}

// Of a photo that a person boxed, it counts those boxes.
std::string FormatCounts(const Model& model, const Items& items, std::span<const Scanned> scanned,
                         const TrainingFindings* training) {
  std::map<Index, const AnnotatedImage*> boxed;
  for (std::size_t i = 0; training != nullptr && i < training->items.size(); ++i)
    boxed[training->items[i]] = &training->dataset.photos[i];
  const bool seconds =
      std::ranges::any_of(scanned, [](const Scanned& one) { return one.seconds.has_value(); });
  std::string csv = seconds ? "id,label,count,seconds\n" : "id,label,count\n";
  for (const Scanned& one : scanned) {
    for (int label = 0; label < std::ssize(model.classes); ++label) {
      const Index count = boxed.contains(one.item)
                              ? std::ranges::count(boxed[one.item]->boxes, label, &GroundTruthBox::label)
                              : std::ranges::count(one.found, label, &Finding::label);
      AppendCsvRow(csv, {items.collection.ids[one.item], model.classes[label], std::to_string(count)});
      if (seconds) csv.insert(csv.size() - 1, one.seconds ? fmt::format(",{:.2f}", *one.seconds) : ",");
    }
  }
  return csv;
}

ScannerOptions ChooseScanner(const DetectOptions& options, Items& items, TokenCache& cache,
                             Progress& progress) {
  const NetworkSpec* const network = ChooseDetectorNetwork(options.method, items, progress);
  if (network == nullptr)
    return HogOptions{.method = options.method, .without = options.without, .seed = options.seed};
  return DenseOptions{.network = network,
                      .float32 = options.features.network.float32,
                      .input_size = options.features.network.input_size,
                      .cache = &cache,
                      .seed = options.seed};
}

// If a photo vanishes meanwhile, it starts again without that one.
std::pair<AttachedBoxes, TrainedDetector> Train(const BoxesByItem& boxes, const std::string& name,
                                                Items& items, const ScannerOptions& options,
                                                Progress& progress) {
  const BoxLimits limits = std::holds_alternative<HogOptions>(options)
                               ? BoxLimits{.smallest = kSmallestObject}
                               : BoxLimits{.smallest = kSmallestDenseObject, .clicks = true};
  Collection& collection = items.collection;
  const std::vector<Skipped> skipped = collection.skipped;
  std::optional<std::string> failure;
  for (std::size_t photos = 0;; collection.skipped = skipped) {
    AttachedBoxes read = AttachBoxes(boxes, name, collection, items.pipeline->deep_range, limits, progress);
    if (failure && read.items.size() >= photos) throw InputError("{}", *failure);
    photos = read.items.size();
    TrainedDetector trained;
    failure = ReasonForFailure([&] { trained = TrainDetector(read.dataset, options, progress); });
    if (!failure) return {std::move(read), std::move(trained)};
  }
}

}  // namespace

Items OpenPhotos(const Source& source, Progress& progress) {
  Items items = StartItems(source.Open(progress), source, progress);
  if (!items.collection.has_images())
    throw InputError("{}: is a matrix, and a detector needs images. Give it those.", source.path.string());
  if (!source.regions.empty() || !source.groups.empty())
    throw InputError("A detector looks at whole photos. Leave out --regions and --groups.");
  return items;
}

void ScanPhotos(const Model& model, Items& items, std::optional<float> min_confidence,
                const TrainingFindings* training, Run& run, Progress& progress) {
  const std::vector<Scanned> scanned = ScanAll(model, items, min_confidence, progress);
  Findings findings;
  for (const Scanned& one : scanned) {
    for (const Finding& found : one.found) findings.emplace_back(found).row = items.listed;
    items.rows.item_of_row.push_back(one.item);
    items.rows.where.push_back({.seconds = one.seconds});
    ++items.listed;
  }
  items.rows.values = Matrix(items.listed, 0);
  run.skipped = items.collection.skipped;
  run.results = ListAnswers(items, model.classes, findings);
  run.tables["counts.csv"] = FormatCounts(model, items, scanned, training);
  Subject subject = items.AsSubject("");
  subject.subtitle = fmt::format("{}, {} method", run.command, NameOf(model.method));
  run.report = RenderDetectionReport(subject, items, model, scanned, training, progress);
}

void VisitOptions(DetectOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  VisitOptions(options.features, visitor);
  visitor.Drop({"regions", "groups", "parts", "mean", "std"});
  visitor["features"].help =
      "dinov2-small, the default; or hog, which is faster, finds less and needs no download";
  visitor["input-size"].help = "See a square photo at about this side; by default the boxes decide";
  visitor["frames"].help = "Scan this many frames a second of each video; by default 1";
  visitor
      .Files("boxes", "BOXES", options.boxes,
             "All the objects in some of the photos, as boxes or clicks. May be repeated; of each photo the "
             "last counts")
      .inherited = false;
  visitor.Choice("method", options.method, kMethodNames,
                 "Our best, or gradients, curvature and its self-similarity as published");
  visitor.Choice("without", options.without, kPaperPartNames, "With --method paper: leave out these parts")
      .follows = "method";
  VisitMinConfidence(options.min_confidence, visitor).help =
      "List no detection below this; by default a threshold that is learnt";
  VisitSeed(options.seed, visitor);
}

Run Detect(const DetectOptions& given, Progress& progress) {
  const DetectOptions options = Continued("detect", given, given.boxes, progress);
  Validate(options);
  if (!options.without.empty() && options.method != Method::kPaper)
    throw InputError("--without belongs to the published method. Add --method paper.");
  Items items = OpenPhotos(options.input, progress);
  const Said said = GatherBoxes(options.boxes, options.input, items, progress);
  const BoxesByItem boxes = ResolveBoxes(said, progress);
  if (options.boxes.empty() && boxes.empty()) throw InputError("--boxes is required.");
  const std::string boxes_name =
      options.boxes.empty() ? (options.input.out / kLabelsFile).string() : options.boxes[0].name();
  items.chosen = options.features;
  TokenCache cache(*items.cache);
  const ScannerOptions learning = ChooseScanner(options, items, cache, progress);
  auto [read, trained] = Train(boxes, boxes_name, items, learning, progress);
  const DetectionDataset& dataset = read.dataset;
  if (trained.unlearnt.size() < dataset.classes.size()) SummariseTraining(dataset, trained, progress);

  Model model{.method = options.method,
              .classes = dataset.classes,
              .items = std::ssize(dataset.photos),
              .input = {.pipeline = items.pipeline},
              .predictor = std::move(trained.detector)};
  for (const AnnotatedImage& photo : dataset.photos)
    model.labels += std::ranges::count_if(photo.boxes, &GroundTruthBox::counts);
  if (trained.unlearnt.size() == model.classes.size())
    throw InputError(
        "{}: the boxes fill their photos, which leaves no background to learn from. Add photos without "
        "objects, each as a row with only its id.",
        boxes_name);

  const TrainingFindings training{.dataset = dataset, .items = read.items, .held_out = trained.held_out};
  Run run = StartRun("detect", ModelKind::kDetector, options, items);
  run.LearntFrom(said);
  ScanPhotos(model, items, options.min_confidence, &training, run, progress);
  OverruleDetections(run.results, boxes);
  run.model = std::move(model);
  return run;
}

}  // namespace fewsight
