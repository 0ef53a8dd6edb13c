#include "fewsight/jobs/run.h"

#include <nlohmann/json.hpp>

#include "fewsight/base/parallel.h"
#include "fewsight/io/output.h"
#include "fewsight/io/results.h"

namespace fewsight {

std::string_view Version() { return FEWSIGHT_VERSION; }

void SaveRun(const Run& run, const Path& folder, Progress& progress) {
  progress.Begin("Writing", 0);
  const std::string results = FormatAnswers(run.results);
  const std::string skipped = FormatSkipped(run.skipped);
  const std::string model = run.model ? EncodeModel(*run.model) : "";
  std::vector<OutputFile> files = {{"results.csv", {results}}, {"report.html", {run.report}}};
  if (!run.skipped.empty()) files.push_back({"skipped.csv", {skipped}});
  if (run.model) files.push_back({"model.fewsight", {model}});
  for (const auto& [name, table] : run.tables) files.push_back({name, {table}});

  nlohmann::json record = {{"fewsight", Version()}, {"command", run.command}, {"options", run.options}};
  std::vector<Path> inputs;
  for (const auto& [role, path] : run.inputs) {
    record["inputs"][role].push_back(std::filesystem::absolute(path).string());
    inputs.push_back(path);
  }
  WriteRunFolder(folder, std::move(files), std::move(record), inputs, progress);
}

std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Predictions& predictions, const Examples& examples,
                                float min_confidence) {
  std::vector<Answer> answers(items.listed);
  ParallelFor(items.listed, 4096, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const float confidence = predictions.confidence[row];
      const std::string& name = classes[predictions.classes[row]];
      answers[row] = confidence >= min_confidence ? Answer{items.ids[row], name, confidence, name}
                                                  : Answer{items.ids[row], "", 1 - confidence, ""};
    }
  });
  for (const Index row : examples.rows) {
    if (row < items.listed) answers[row].guess.clear();
  }
  return answers;
}

}  // namespace fewsight
