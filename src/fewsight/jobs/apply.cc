#include "fewsight/jobs/apply.h"

#include <fmt/format.h>

#include <unordered_map>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/jobs/classify_report.h"
#include "fewsight/jobs/detect.h"
#include "fewsight/jobs/tag.h"
#include "fewsight/jobs/topics.h"
#include "fewsight/nn/weights_locator.h"
#include "fewsight/pipeline/given_boxes.h"

namespace fewsight {
namespace {

// For each of the model's features, its column in the matrix, or -1 for one that is all zeros. Where both
// name their columns, the names decide.
std::vector<Index> MatchColumns(const Model& model, const Collection& collection) {
  std::unordered_map<std::string, Index> by_name;
  for (Index j = 0; j < std::ssize(collection.columns); ++j) by_name.emplace(collection.columns[j], j);
  const bool named =
      !model.input.columns.empty() && !by_name.empty() && by_name.size() == collection.columns.size();
  for (Index j = 0; j < std::ssize(collection.columns); ++j) by_name.emplace(Fold(collection.columns[j]), j);

  const Index features = model.features();
  const Index width = collection.width();
  if (!named && (collection.omits_zero_columns ? width > features : width != features)) {
    throw InputError("{}: has {} columns, and the model was learnt on {}{}. Give it the same features.",
                     collection.path.string(), width, features,
                     model.input.pipeline ? " features of images" : "");
  }
  std::vector<Index> columns(features, -1);
  for (Index j = 0; j < features; ++j) {
    if (!named) {
      if (j < width) columns[j] = j;
    } else if (const std::string& name = model.input.columns[j];
               by_name.contains(name) || by_name.contains(Fold(name))) {
      columns[j] = by_name.at(by_name.contains(name) ? name : Fold(name));
    } else if ((model.kind() != ModelKind::kClassifier || model.As<Classifier>().Needs(j)) &&
               (!collection.omits_zero_columns || !ParseCount(name))) {
      throw InputError("{}: has no column {}, which the model was learnt on. Give it the same features.",
                       collection.path.string(), Quote(name));
    }
  }
  return columns;
}

void ArrangeColumns(const Model& model, Collection& collection) {
  std::vector<Index> columns = MatchColumns(model, collection);
  if (std::ssize(columns) == collection.width() && std::ranges::is_sorted(columns) && columns[0] == 0) return;
  if (collection.is_sparse()) {
    SparseMatrix by_column = Transposed(std::exchange(collection.matrix.sparse, {}));
    by_column.EndRow();  // For those that are all zeros.
    std::ranges::replace(columns, -1, by_column.rows() - 1);
    collection.matrix.sparse = Transposed(Gather(by_column, columns));
    return;
  }
  Matrix arranged = Matrix::Uninitialised(collection.size(), std::ssize(columns));
  ForEachRow(arranged, [&](Index i) {
    std::ranges::transform(columns, arranged.row(i).begin(),
                           [&](Index j) { return j < 0 ? 0 : collection.matrix.dense(i, j); });
  });
  collection.matrix.dense = std::move(arranged);
}

void ApplyClassifier(const Model& model, Items& items, std::optional<float> min_confidence, Run& run,
                     Progress& progress) {
  const Subject subject = items.AsSubject("apply");
  const AnyMatrix rows = items.TakeMatrix();
  const Findings findings = model.Predict({.rows = &rows, .min_confidence = min_confidence}, progress);
  run.results = ListAnswers(items, model.classes, findings);
  run.report = RenderClassReport(
      subject, {.classes = model.classes, .predictions = FirstOfEach(findings), .listed = items.listed},
      nullptr, progress);
}

// The rows that the model takes. It fills in the regions that the model finds itself.
Items LoadFor(const Model& model, ApplyOptions& options, Progress& progress) {
  const InputSpec& input = model.input;
  Source& source = options.input;
  Collection collection = source.Open(progress);
  bool keep_sparse = model.kind() == ModelKind::kClassifier;
  if (collection.has_images()) {
    if (!input.pipeline)
      throw InputError(
          "{}: was learnt on a matrix, and {} holds images. Give it a matrix with the same {} features.",
          options.model.string(), source.path.string(), model.features());
    if (source.regions.empty()) source.regions = input.regions;
    if (input.crops && source.regions.empty())
      progress.Note("The model was learnt on crops. Unless these images are crops too, give --regions.");
  } else {
    if (!input.vocabularies.empty())
      throw InputError("{}: is a matrix, and the model's topics need the words of images. Give it images.",
                       collection.path.string());
    ArrangeColumns(model, collection);
    if (input.pipeline)
      progress.Note(fmt::format("The matrix is taken to hold {} features.", input.pipeline->name));
    if (model.kind() == ModelKind::kTopics && !model.As<TopicScorer>().parts[0].components.is_dense()) {
      RequireCounts(collection, "this model");
      keep_sparse = true;
    }
  }
  return LoadItems(std::move(collection), source, {.of_model = &input, .keep_sparse = keep_sparse}, progress);
}

void FindNetworks(std::span<const Path> networks, const std::optional<FeaturePipeline>& pipeline) {
  for (const Path& network : networks) {
    if (std::filesystem::is_directory(network)) {
      WeightsLocator::RememberFolder(network);
    } else if (std::filesystem::exists(network)) {
      WeightsLocator::Remember(network);
    } else if (!pipeline || pipeline->name.find(network.string()) == std::string::npos) {
      throw InputError(
          "--features {}: there is no such file, and a model keeps the features that it was learnt on. To "
          "change them, learn it again.",
          network.string());
    }
  }
}

}  // namespace

void VisitOptions(ApplyOptions& options, OptionVisitor& visitor) {
  visitor.Files("MODEL", "", options.model, "A model.fewsight").required = options.loaded == nullptr;
  VisitOptions(options.input, visitor);
  visitor
      .Text("features", "PATH", options.networks,
            "Where the model's ONNX file or folder of weights is, if it has moved", std::identity(),
            [](const Path& path) { return path.string(); })
      .key = "";
  visitor.Files("bags", "FILE", options.bags, "For a model of tags: a table id,bag");
  VisitMinConfidence(options.min_confidence, visitor).help +=
      ". By default 0, or for tags what keeps names off strangers";
}

Run Apply(const ApplyOptions& given, Progress& progress) {
  Validate(given);
  ApplyOptions options = given;
  if (!given.loaded)
    options.loaded = std::make_shared<Model>(LoadModel(options.model = ModelPath(given.model)));
  const Model& model = *options.loaded;
  FindNetworks(options.networks, model.input.pipeline);
  if (!options.bags.empty() && model.kind() != ModelKind::kTagger)
    throw InputError("--bags is for a model that tag made. Leave it out.");

  Items items = model.kind() == ModelKind::kDetector ? OpenPhotos(options.input, progress)
                                                     : LoadFor(model, options, progress);
  if (!items.pipeline && items.collection.has_images()) items.pipeline = model.input.pipeline;
  if (given.loaded) options.model.clear();
  Run run = StartRun("apply", model.kind(), options, items);
  switch (model.kind()) {
    case ModelKind::kClassifier:
      ApplyClassifier(model, items, options.min_confidence, run, progress);
      break;
    case ModelKind::kTopics:
      PlaceInTopics(model, items, options.min_confidence.value_or(0), run, progress);
      break;
    case ModelKind::kTagger:
      ApplyTagger(model, items, options.bags, options.min_confidence, run, progress);
      break;
    case ModelKind::kDetector:
      ScanPhotos(model, items, options.min_confidence, nullptr, run, progress);
      return run;
  }
  run.options.try_emplace("min-confidence", "0");
  if (options.input.out.empty() || model.kind() == ModelKind::kTopics) return run;
  const bool boxes = model.kind() == ModelKind::kDetector;
  const Said said = boxes ? GatherBoxes({}, options.input, items, progress)
                          : GatherLabels({}, options.input, items, progress);
  for (std::size_t row = 0; !said.renames.empty() && row < run.results.size(); ++row)
    run.results[row].label = run.results[row].guess = Renamed(said.renames, run.results[row].guess);
  if (boxes) OverruleDetections(run.results, ResolveBoxes(said, progress));
  if (!boxes) Overrule(run.results, said.Labels(progress));
  run.LearntFrom(said);
  if (!said.sources.empty() || !said.store->rows.empty()) run.memory = items.memory->Files();
  return run;
}

}  // namespace fewsight
