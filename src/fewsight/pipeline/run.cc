#include "fewsight/pipeline/run.h"

#include "fewsight/dataset/results.h"

namespace fewsight {

std::string_view Version() { return FEWSIGHT_VERSION; }

void SaveRun(const Run& run, const Path& folder, Progress& progress) {
  progress.Begin("Writing", 0);
  const std::string results = FormatAnswers(run.results);
  const std::string skipped = FormatSkipped(run.skipped);
  const std::string model = run.model ? EncodeModel(*run.model) : "";
  std::vector<OutputFile> files = {{kResultsFile, {results}}};
  if (!run.report.empty()) files.push_back({"report.html", {run.report}});
  if (!run.skipped.empty()) files.push_back({"skipped.csv", {skipped}});
  if (!model.empty()) files.push_back({"model.fewsight", {model}});
  for (const auto& [name, table] : run.tables) files.push_back({name, {table}});
  WriteRunFolder(folder, std::move(files), run, Version(), progress);
}

Run RecordRun(std::string command, ModelKind kind, const OptionVisitor& declared, const Items& items) {
  Run run{{.command = std::move(command), .kind = kind}};
  run.skipped = items.collection.skipped;
  run.Record(declared);
  for (auto& [role, table] : run.inputs) {
    if (role == "labels" && ResultsTable(table).exists()) table = ResultsTable(table);
  }
  if (items.pipeline)  // Unless options chose them: a model's.
    run.options.insert(
        {{"features", items.pipeline->name}, {"parts", std::to_string(items.pipeline->parts)}});
  return run;
}

std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Findings& findings, std::span<const Index> given) {
  std::vector<bool> is_given(items.rows.item_of_row.size());
  for (const Index row : given) is_given[row] = true;
  std::vector<Answer> answers;
  answers.reserve(items.listed);
  auto next = findings.begin();
  for (Index item = 0, row = 0; item < items.collection.size(); ++item) {
    if (items.rows.failures.contains(item)) continue;
    const std::string& id = items.collection.ids[item];
    if (item < std::ssize(items.layout.regions) && items.layout.regions[item].empty())
      answers.push_back({.id = id});
    for (; row < items.listed && items.rows.item_of_row[row] == item; ++row) {
      if (next == findings.end() || next->row != row)
        answers.push_back({.id = id, .where = items.where(row)});
      for (; next != findings.end() && next->row == row; ++next) {
        Answer& answer =
            answers.emplace_back(Answer{.id = id, .confidence = next->confidence, .where = items.where(row)});
        if (next->label >= 0) answer.label = classes[next->label];
        if (next->box) answer.where.box = next->box;
        // A guess that a person took away is marked, so that the results can be labels again.
        if (!is_given[row] || next->label < 0) answer.guess = is_given[row] ? kRejected : answer.label;
      }
    }
  }
  return answers;
}

}  // namespace fewsight
