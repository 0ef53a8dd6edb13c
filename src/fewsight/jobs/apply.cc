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

namespace fewsight {
namespace {

// For each of the model's features, its column in the matrix, or -1 for one that is all zeros. Where both
// name their columns, the names decide.
std::vector<Index> MatchColumns(const Model& model, const Collection& collection) {
  std::unordered_map<std::string, Index> by_name;
  for (Index j = 0; j < std::ssize(collection.columns); ++j) by_name.emplace(collection.columns[j], j);
  const bool named =
      !model.columns.empty() && !by_name.empty() && by_name.size() == collection.columns.size();
  for (Index j = 0; j < std::ssize(collection.columns); ++j) by_name.emplace(Fold(collection.columns[j]), j);

  const Index features = model.features();
  const Index width = collection.width();
  if (!named && (collection.omits_zero_columns ? width > features : width != features)) {
    throw InputError("{}: has {} columns, and the model was learnt on {}{}. Give it the same features.",
                     collection.path.string(), width, features, model.pipeline ? " features of images" : "");
  }
  std::vector<Index> columns(features, -1);
  for (Index j = 0; j < features; ++j) {
    if (!named) {
      if (j < width) columns[j] = j;
    } else if (const std::string& name = model.columns[j];
               by_name.contains(name) || by_name.contains(Fold(name))) {
      columns[j] = by_name.at(by_name.contains(name) ? name : Fold(name));
    } else if (const auto* const classifier = std::get_if<Classifier>(&model.learnt);
               (classifier == nullptr || classifier->Needs(j)) &&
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
    SparseMatrix by_column = Transposed(std::exchange(collection.sparse, {}));
    by_column.EndRow();  // For those that are all zeros.
    std::ranges::replace(columns, -1, by_column.rows() - 1);
    collection.sparse = Transposed(Gather(by_column, columns));
    return;
  }
  Matrix arranged = Matrix::Uninitialised(collection.size(), std::ssize(columns));
  ForEachRow(arranged, [&](Index i) {
    std::ranges::transform(columns, arranged.row(i).begin(),
                           [&](Index j) { return j < 0 ? 0 : collection.matrix(i, j); });
  });
  collection.matrix = std::move(arranged);
}

Run ApplyClassifier(const Model& model, Collection collection, const Source& source, float min_confidence,
                    Progress& progress) {
  Items items = DescribeWithWords(std::move(collection), source, model, progress);
  const Subject subject = items.AsSubject("apply");
  const Predictions predictions = std::get<Classifier>(model.learnt).Predict(items.TakeMatrix(), progress);
  Run run = StartRun("apply", source, items);
  run.results = ListAnswers(items, model.classes, predictions, {}, min_confidence);
  run.report = RenderClassReport(subject, {model.classes, predictions, items.listed, min_confidence}, nullptr,
                                 progress);
  return run;
}

Run ApplyModel(const Model& model, const ApplyOptions& options, Progress& progress) {
  Collection collection = options.input.Open(progress);
  const bool images = collection.has_images();
  if (images && !model.pipeline) {
    throw InputError(
        "{}: was learnt on a matrix, and {} holds images. Give it a matrix with the same {} features.",
        options.model.string(), options.input.path.string(), model.features());
  }
  const bool tagger = std::holds_alternative<Tagger>(model.learnt);
  if (!options.bags.empty() && !tagger)
    throw InputError("--bags is for a model that tag made. Leave it out.");
  Source source = options.input;
  if (images && source.regions.empty()) source.regions = model.regions;
  if (images && model.crops && source.regions.empty()) {
    progress.Note("The model was learnt on crops. Unless these images are crops too, give --regions.");
  }
  if (!images && model.vocabularies.empty()) {
    ArrangeColumns(model, collection);
    if (model.pipeline)
      progress.Note(fmt::format("The matrix is taken to hold {} features.", model.pipeline->name));
  }
  const float min_confidence = options.min_confidence.value_or(0);
  const auto apply = std::holds_alternative<TopicScorer>(model.learnt) ? PlaceInTopics : ApplyClassifier;
  Run run = tagger ? ApplyTagger(model, std::move(collection), source, options.bags, options.min_confidence,
                                 progress)
                   : apply(model, std::move(collection), source, min_confidence, progress);
  run.options.try_emplace("min-confidence", fmt::to_string(min_confidence));
  return run;
}

}  // namespace

Run Apply(const ApplyOptions& options, Progress& progress) {
  const std::shared_ptr<const AnyModel> model =
      options.loaded != nullptr
          ? options.loaded
          : std::make_shared<const AnyModel>(LoadAnyModel(InputFile(ModelPath(options.model))));
  for (const Path& network : options.networks) {
    if (std::filesystem::exists(network)) {
      RememberNetwork(network);
    } else if (PipelineOf(*model) == nullptr ||
               PipelineOf(*model)->name.find(network.string()) == std::string::npos) {
      throw InputError(
          "--features {}: there is no such file, and a model keeps the features that it was learnt on. To "
          "change them, learn it again.",
          network.string());
    }
  }
  const auto* const detector = std::get_if<Detector>(model.get());
  Run run = detector != nullptr ? ApplyDetector(*detector, options.input, options.min_confidence, progress)
                                : ApplyModel(std::get<Model>(*model), options, progress);
  if (options.loaded == nullptr) run.inputs.emplace("model", ModelPath(options.model));
  return run;
}

}  // namespace fewsight
