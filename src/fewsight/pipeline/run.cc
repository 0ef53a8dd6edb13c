#include "fewsight/pipeline/run.h"

#include "fewsight/dataset/results.h"
#include "fewsight/formats/csv.h"

namespace fewsight {

std::string_view Version() { return FEWSIGHT_VERSION; }

void Run::LearntFrom(const Said& said) {
  const char* const role = said.of_detector ? "boxes" : "labels";
  inputs.erase(role);
  for (const TableSource& source : said.sources) inputs.emplace(role, source);
  store = said.store;
}

void SaveRun(const Run& run, const Path& folder, Progress& progress, const FolderLock* held) {
  progress.Begin("Writing", 0);
  std::optional<FolderLock> lock;
  if (held == nullptr) lock.emplace(folder, progress);
  std::error_code missing;
  const bool known = run.store && std::filesystem::equivalent(run.store->folder(), folder, missing) &&
                     run.store->IsCurrent();
  const auto store =
      known ? run.store : std::make_shared<AnswerStore>(folder, /*may_set_aside=*/true, progress);
  RunRecord record = run;
  const bool continued =
      std::erase_if(record.inputs, [&](const auto& input) {
        return std::filesystem::equivalent(input.second.path(), folder / kResultsFile, missing) &&
               (input.first == "labels" || input.first == "boxes");
      }) > 0;
  if (!known && !continued && !store->rows.empty() && run.kind != ModelKind::kTopics &&
      run.command != "review")
    progress.Note(
        fmt::format("{} has answers that this run may not have seen. They stay there; to learn from them, "
                    "give that folder as labels or boxes.",
                    (folder / kLabelsFile).string()));

  const std::string results = FormatAnswers(run.results);
  Texts changed = store->Unsaved(progress);
  if (!known && run.memory.contains(kGivenFile))
    changed[kGivenFile] = MergeGiven(run.memory.at(kGivenFile), folder);
  std::vector<OutputFile> stores = AsFiles(changed);
  std::ranges::copy_if(AsFiles(run.memory), std::back_inserter(stores),
                       [&](const OutputFile& file) { return !changed.contains(file.name); });
  const std::string head = HeadOfWritten(results);
  stores.push_back({kWrittenFile, {head, results}});

  Texts tables = run.tables;
  if (!run.skipped.empty()) tables["skipped.csv"] = FormatSkipped(run.skipped);
  const std::string model = run.model ? EncodeModel(*run.model) : "";
  std::vector<OutputFile> files = AsFiles(tables);
  files.insert(files.begin(), {kResultsFile, {MarkFor(results), results}});
  if (!run.report.empty()) files.push_back({"report.html", {run.report}});
  if (!model.empty()) files.push_back({"model.fewsight", {model}});
  WriteRunFolder(folder, std::move(stores), std::move(files), record, Version(), progress);
}

Run RecordRun(std::string command, ModelKind kind, const OptionVisitor& declared, const Items& items) {
  Run run{{.command = std::move(command), .kind = kind}};
  run.skipped = items.collection.skipped;
  run.Record(declared);
  run.memory = items.memory->Files();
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
