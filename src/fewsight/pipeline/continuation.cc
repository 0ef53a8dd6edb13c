#include "fewsight/pipeline/continuation.h"

#include <fmt/ranges.h>

#include "fewsight/pipeline/answers.h"

namespace fewsight {
namespace {

bool IsAboutFeatures(const Option& option) {
  return option.name == "features" || option.follows == "features";
}

std::map<std::string, std::string> DescribingOptions(const RunRecord& record, const OptionVisitor& declared) {
  std::map<std::string, std::string> options;
  for (const Option& option : declared.options) {
    if (IsAboutFeatures(option) && record.command != "apply" && record.options.contains(option.key))
      options[option.key] = record.options.at(option.key);
  }
  return options;
}

}  // namespace

void TakeOptions(const std::string& command, std::span<const TableSource> answers,
                 const OptionVisitor& declared, const OptionVisitor& defaults, const Source& source,
                 Progress& progress) {
  namespace fs = std::filesystem;
  std::error_code missing;
  Path folder;
  for (const TableSource& table : answers) {  // The step's own, or else the last.
    if (const Path one = FolderContinuedBy(table);
        !one.empty() && !fs::equivalent(folder, source.out, missing))
      folder = one;
  }
  RunRecord record = folder.empty() ? RunRecord() : ReadRunRecord(folder / kResultsFile);
  if (record.command.empty() || (record.kind == ModelKind::kDetector) != (command == "detect")) return;

  // Options about pictures do not fit a matrix, and tables do not fit another collection.
  const std::vector<TableSource> inputs = record.Inputs("input");
  const Path before = inputs.empty() ? Path() : inputs[0].path();
  const bool folder_now = !source.held && fs::is_directory(source.path);
  const bool same =
      fs::equivalent(before, source.path, missing) || (folder_now && !before.empty() && !fs::exists(before));
  const bool pictures = (same && !source.held) || (folder_now && fs::is_directory(before));
  const auto wanted = [&](const Option& option) {
    const bool describes = IsAboutFeatures(option) || option.name == "regions" || option.name == "frames";
    if (!option.inherited || option.key == "input" || (describes && !pictures) ||
        (!same && !record.Inputs(option.key).empty()))
      return false;
    if (record.command == command) return true;
    return describes || option.name == "groups";
  };
  // What apply records is the name of its model's features, which need not be one that an option takes.
  if (const std::vector<TableSource> models = record.Inputs("model"); record.command == "apply") {
    for (const char* const key : {"features", "parts"}) record.options.erase(key);
    if (!models.empty())
      record.options.merge(
          DescribingOptions(ReadRunRecord(models[0].path().parent_path() / kResultsFile), declared));
  }
  const std::vector<std::string> taken = record.Restore(declared, defaults, wanted);
  if (!taken.empty()) progress.Note(fmt::format("As in {}: {}.", folder.string(), fmt::join(taken, " ")));
}

}  // namespace fewsight
