#include "fewsight/jobs/select.h"

#include <fmt/format.h>

#include "fewsight/formats/csv.h"
#include "fewsight/jobs/select_report.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {

Run Select(const SelectJobOptions& options, Progress& progress) {
  Collection collection = options.input.Open(progress);
  const AttachedLabels attached = AttachLabels(options.labels, collection, progress);
  RequireTwoClasses(attached, {}, options.labels.at(0));
  const bool stays_sparse = collection.is_sparse() && MayStaySparse(collection.sparse, options.selection);
  Items items = stays_sparse
                    ? DescribeWithWords(std::move(collection), options.input, options.features,
                                        /*paper=*/false, 0, progress)
                    : DescribeCollection(std::move(collection), options.input, options.features, progress);
  const Supervision supervision = NumberClasses(items, attached.labels, {}, progress);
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

  Run run = StartRun("select", options.input, items);
  RecordLabels(run, options.labels, attached);
  run.options.insert({{"kernel", options.selection.intersection ? "intersection" : "linear"},
                      {"seed", fmt::to_string(options.selection.seed)}});
  if (options.selection.keep) run.options["keep"] = fmt::to_string(*options.selection.keep);
  run.results = ListAnswers(items, supervision.classes, predictions, supervision.examples, 0);
  std::vector<std::string> kept;
  std::string& table = run.tables["selected.csv"] = "feature,weight\n";
  for (const Index feature : selection.features) {
    kept.push_back(names.empty() ? std::to_string(feature) : names[feature]);
    AppendCsvRow(table, {kept.back(), fmt::format("{:.4f}", selection.weights[kept.size() - 1])});
  }
  Subject subject = items.AsSubject("");
  subject.subtitle = fmt::format("select, {} kernel", run.options["kernel"]);
  run.report = RenderSelectionReport(subject, selection, kept, progress);
  progress.Note(fmt::format("Kept {} of {} features{}.", kept.size(), data.cols(),
                            selection.right.total > 0
                                ? fmt::format("; {:.1f}% right on unseen rows", 100 * selection.right.share())
                                : ""));
  run.model = {.method = "paper",
               .classes = supervision.classes,
               .items = data.rows(),
               .labels = supervision.examples.size(),
               .pipeline = items.pipeline,
               .columns = items.collection.columns,
               .learnt = std::move(selection.model),
               .crops = !options.input.regions.empty(),
               .regions = FoundRegions(options.input)};
  return run;
}

}  // namespace fewsight
