// What a job found, and its output folder.
#pragma once

#include "fewsight/dataset/run_record.h"
#include "fewsight/pipeline/answers.h"

namespace fewsight {

std::string_view Version();

struct Run : RunRecord {
  std::vector<Answer> results;
  std::vector<Skipped> skipped;
  std::optional<Model> model;
  std::string report;
  std::map<std::string, std::string> tables;  // Further files, by name.
  Texts memory;                               // The hidden files of IdMemory.
  std::shared_ptr<AnswerStore> store;         // As the job read it.

  void LearntFrom(const Said& said);
};

// Writes results.csv, run.json, whichever of the others there are, and the tables that were given in memory.
// Edits of the results.csv that it replaces go to the store first. It takes the folder's lock unless the
// caller has it.
void SaveRun(const Run& run, const Path& folder, Progress& progress, const FolderLock* held = nullptr);

// A run that knows its inputs, its options with the features that were chosen, and what was skipped.
Run RecordRun(std::string command, ModelKind kind, const OptionVisitor& declared, const Items& items);
template <class Options>
Run StartRun(std::string command, ModelKind kind, Options options, const Items& items) {
  if constexpr (requires { options.features; }) options.features = items.chosen;
  if (options.input.held && !std::filesystem::exists(options.input.path)) options.input.path.clear();
  return RecordRun(std::move(command), kind, ListOptions(options), items);
}

// The findings about INPUT's rows, with their ids and places. A row without any, and an image without crops,
// get an empty answer. The answers of the `given` rows are a person's.
std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Findings& findings, std::span<const Index> given = {});

}  // namespace fewsight
