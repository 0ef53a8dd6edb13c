#include "fewsight/jobs/select.h"

#include <fmt/format.h>

#include "fewsight/formats/csv.h"
#include "fewsight/jobs/select_report.h"
#include "fewsight/pipeline/continuation.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {

namespace {

constexpr std::string_view kKernels[] = {"linear", "intersection"};

}  // namespace

void VisitOptions(SelectJobOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  VisitLabels(options.labels, visitor);
  visitor.Number("keep", "N", options.selection.keep, kCount,
                 "This many features; by default those that prove useful");
  visitor.Choice("kernel", options.selection.intersection, kKernels,
                 "intersection lets each feature act along a curve");
  VisitOptions(options.features, visitor);
  VisitSeed(options.selection.seed, visitor);
}

Run Select(const SelectJobOptions& given, Progress& progress) {
  const SelectJobOptions options = Continued("select", given, given.labels, progress);
  Validate(options);
  Items items = StartItems(options.input.Open(progress), options.input, progress);
  const Said said = GatherLabels(options.labels, options.input, items, progress);
  const std::vector<Statement> labels = said.Labels(progress);
  if (options.labels.empty() && labels.empty()) throw InputError("--labels is required.");
  RequireTwoClasses(labels, {}, options.labels.empty() ? options.input.out / kLabelsFile : options.labels[0]);
  const ItemRequest request{.features = options.features,
                            .examples = said.outside,
                            .keep_sparse = MayStaySparse(items.collection.matrix.sparse, options.selection)};
  items = LoadItems(std::move(items), options.input, request, progress);
  const Supervision supervision = NumberClasses(items, labels, {}, progress);
  if (!supervision.bags.empty())
    throw InputError(
        "select needs a label for each row, and some labels are for several crops or shots. Label them one "
        "by one.");
  const std::vector<std::string> names = items.FeatureNames(progress);
  const AnyMatrix data = items.TakeMatrix();
  if (options.selection.keep > data.cols())
    throw InputError("--keep {} asks for more than the {} features that there are. Give a smaller number.",
                     *options.selection.keep, data.cols());
  Selection selection = SelectFeatures(data, supervision.examples, options.selection, progress);
  Predictions predictions = selection.model.Predict(data, progress);
  predictions.Overrule(supervision.examples);

  Run run = StartRun("select", ModelKind::kClassifier, options, items);
  run.LearntFrom(said);
  run.results = supervision.Results(items, ToFindings(predictions, 0));
  std::vector<std::string> kept;
  std::string& table = run.tables["selected.csv"] = "feature,weight\n";
  for (const Index feature : selection.features) {
    kept.push_back(names.empty() ? std::to_string(feature) : names[feature]);
    AppendCsvRow(table, {kept.back(), fmt::format("{:.4f}", selection.weights[kept.size() - 1])});
  }
  Subject subject = items.AsSubject("");
  subject.subtitle = fmt::format("select, {} kernel", kKernels[options.selection.intersection ? 1 : 0]);
  run.report = RenderSelectionReport(subject, selection, kept, progress);
  progress.Note(fmt::format("Kept {} of {} features{}.", kept.size(), data.cols(),
                            selection.right.total > 0
                                ? fmt::format("; {:.1f}% right on unseen rows", 100 * selection.right.share())
                                : ""));
  run.model = {.method = Method::kPaper,
               .classes = supervision.classes,
               .items = data.rows(),
               .labels = supervision.examples.size(),
               .input = items.AsInput(options.input),
               .predictor = std::move(selection.model)};
  return run;
}

}  // namespace fewsight
