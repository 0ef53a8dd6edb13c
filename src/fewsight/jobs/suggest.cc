#include "fewsight/jobs/suggest.h"

#include <fmt/format.h>

#include "fewsight/jobs/classify_report.h"
#include "fewsight/learn/propagation/suggest.h"
#include "fewsight/pipeline/continuation.h"
#include "fewsight/pipeline/supervision.h"

namespace fewsight {

namespace {

// Every row that has no label is equally likely.
std::vector<Index> DrawAudit(const Items& items, const Supervision& supervision,
                             const SuggestOptions& options) {
  std::vector<bool> labelled(items.features().rows());
  for (const Index row : supervision.examples.rows) labelled[row] = true;
  std::vector<Index> rows =
      Random(options.seed).Sample(items.listed, options.count + supervision.examples.size());
  std::erase_if(rows, [&](Index row) { return labelled[row]; });
  rows.resize(std::min(options.count, std::ssize(rows)));
  return rows;
}

std::vector<Index> ChooseUseful(const Items& items, const Supervision& supervision,
                                const SuggestOptions& options, Progress& progress) {
  const Pool pool = BuildPool(items.features(), options.seed, progress);
  std::vector<Index> rows = Suggest(pool, AddBags(pool, supervision.examples, supervision.bags),
                                    options.count + std::ssize(supervision.rejected), progress);
  std::erase_if(rows, [&](Index row) { return std::ranges::binary_search(supervision.rejected, row); });
  rows.resize(std::min(options.count, std::ssize(rows)));
  return rows;
}

}  // namespace

void VisitOptions(SuggestOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  Option& count = visitor.Number("count", "N", options.count, kCount, "How many");
  count.letter = 'n';
  count.inherited = false;
  count.key = std::string(1, count.letter);
  visitor.Flag("audit", options.audit, "A random sample instead, to estimate the accuracy with score")
      .inherited = false;
  VisitLabels(options.labels, visitor);
  VisitOptions(options.features, visitor);
  VisitSeed(options.seed, visitor);
}

Run Suggest(const SuggestOptions& given, Progress& progress) {
  const SuggestOptions options = Continued("suggest", given, given.labels, progress);
  Validate(options);
  Items items = StartItems(options.input.Open(progress), options.input, progress);
  const Said said = GatherLabels(options.labels, options.input, items, progress);
  const std::vector<Statement> labels = said.Labels(progress);
  items = LoadItems(std::move(items), options.input, {.features = options.features, .examples = said.outside},
                    progress);
  const Supervision supervision = NumberClasses(items, labels, {}, progress);
  const std::vector<Index> rows = options.audit ? DrawAudit(items, supervision, options)
                                                : ChooseUseful(items, supervision, options, progress);
  if (std::ssize(rows) < options.count)
    progress.Note(fmt::format("Only {} different items have no label yet.", rows.size()));

  Run run = StartRun("suggest", ModelKind::kClassifier, options, items);
  run.LearntFrom(said);
  run.report =
      RenderSuggestions(items.AsSubject(options.audit ? "suggest --audit" : "suggest"), rows,
                        supervision.examples.size() + std::ssize(supervision.bags), options.audit, progress);
  for (const Index row : rows) run.results.push_back({.id = items.Id(row), .where = items.where(row)});
  return run;
}

}  // namespace fewsight
