#include "fewsight/jobs/suggest.h"

#include <fmt/format.h>

#include "fewsight/io/labels.h"
#include "fewsight/learn/pool/suggest.h"
#include "fewsight/report/classes.h"

namespace fewsight {

Run Suggest(const SuggestOptions& options, Progress& progress) {
  Collection collection = OpenCollection(options.input, progress);
  const std::map<Index, std::string> labels = AttachLabels(options.labels, collection, progress);
  const Items items = DescribeCollection(std::move(collection), options.features, progress);
  const Examples examples = NumberClasses(items, labels, {}, progress).examples;
  const std::vector<Index> rows =
      Suggest(BuildPool(items.features, options.seed, progress), examples, options.count, progress);
  if (std::ssize(rows) < options.count)
    progress.Note(fmt::format("Only {} different items have no label yet.", rows.size()));

  Run run{.command = "suggest",
          .inputs = {{"input", options.input}},
          .options = {{"n", fmt::to_string(options.count)}, {"seed", fmt::to_string(options.seed)}},
          .skipped = items.collection.skipped,
          .report = RenderSuggestions(items.AsSubject("suggest"), rows, examples.size(), progress)};
  for (const Path& path : options.labels) run.inputs.emplace("labels", path);
  if (items.recipe) run.options["features"] = items.recipe->name;
  for (const Index row : rows) run.results.push_back({.id = items.ids[row]});
  return run;
}

}  // namespace fewsight
