#include "fewsight/pipeline/run.h"

#include "fewsight/dataset/results.h"
#include "fewsight/model/detector.h"
#include "fewsight/pipeline/regions.h"

namespace fewsight {

std::string_view Version() { return FEWSIGHT_VERSION; }

Run StartRun(std::string command, const Source& source, const Items& items) {
  Run run{{std::move(command)}};
  run.skipped = items.collection.skipped;
  if (!source.held || std::filesystem::exists(source.path)) run.inputs.emplace("input", source.path);
  if (AreFound(source.regions)) {
    run.options["regions"] = source.regions;
  } else if (!source.regions.empty()) {
    run.inputs.emplace("regions", source.regions);
  }
  if (!source.groups.empty()) run.inputs.emplace("groups", source.groups);
  if (source.frame_rate) run.options["frames"] = fmt::format("{}", *source.frame_rate);
  if (items.pipeline)
    run.options.insert(
        {{"features", items.pipeline->name}, {"parts", std::to_string(items.pipeline->parts)}});
  return run;
}

std::string FoundRegions(const Source& source) {
  return AreFound(source.regions) ? source.regions.string() : "";
}

void RecordLabels(Run& run, std::span<const Path> paths, const AttachedLabels& attached) {
  for (const Path& path : paths)
    run.inputs.emplace("labels", std::filesystem::exists(ResultsPath(path)) ? ResultsPath(path) : path);
  for (const Path& folder : attached.class_folders) run.inputs.emplace("examples", folder);
}

void SaveRun(const Run& run, const Path& folder, Progress& progress) {
  progress.Begin("Writing", 0);
  const std::string results = FormatAnswers(run.results);
  const std::string skipped = FormatSkipped(run.skipped);
  const std::string model = run.model      ? EncodeModel(*run.model)
                            : run.detector ? EncodeDetector(*run.detector)
                                           : "";
  std::vector<OutputFile> files = {{"results.csv", {results}}};
  if (!run.report.empty()) files.push_back({"report.html", {run.report}});
  if (!run.skipped.empty()) files.push_back({"skipped.csv", {skipped}});
  if (!model.empty()) files.push_back({"model.fewsight", {model}});
  for (const auto& [name, table] : run.tables) files.push_back({name, {table}});
  WriteRunFolder(folder, std::move(files), run, Version(), progress);
}

std::vector<Answer> ListRows(const Items& items,
                             const std::function<void(Index, std::vector<Answer>&)>& add) {
  std::vector<Answer> answers;
  answers.reserve(items.listed);
  for (Index item = 0, row = 0; item < items.collection.size(); ++item) {
    if (items.rows.failures.contains(item)) continue;
    const std::string& id = items.collection.ids[item];
    if (item < std::ssize(items.layout.regions) && items.layout.regions[item].empty())
      answers.push_back({.id = id});
    for (; row < items.listed && items.rows.item_of_row[row] == item; ++row) {
      const std::size_t first = answers.size();
      add(row, answers);
      for (Answer& answer : std::span(answers).subspan(first))
        std::tie(answer.id, answer.where) = std::pair(id, items.where(row));
    }
  }
  return answers;
}

std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Predictions& predictions, const Examples& examples,
                                float min_confidence) {
  std::vector<bool> given(items.features().rows());
  for (const Index row : examples.rows) given[row] = true;
  return ListRows(items, [&](Index row, std::vector<Answer>& answers) {
    const float confidence = predictions.confidence[row];
    const std::string& name = classes[predictions.classes[row]];
    answers.push_back(confidence >= min_confidence ? Answer{"", name, confidence, given[row] ? "" : name}
                                                   : Answer{.confidence = 1 - confidence});
  });
}

}  // namespace fewsight
