// An output folder's run.json, and replacing its files without touching a person's work.
#pragma once

#include <map>

#include "fewsight/base/kinds.h"
#include "fewsight/base/progress.h"
#include "fewsight/formats/options.h"
#include "fewsight/formats/replace_files.h"

namespace fewsight {

inline constexpr const char* kResultsFile = "results.csv";
inline constexpr const char* kLabelsFile = "labels.csv";  // See AnswerStore.

struct RunRecord {
  std::string command;                             // Empty if there is no run.json.
  std::optional<ModelKind> kind;                   // What the results are about, if that is known.
  std::multimap<std::string, TableSource> inputs;  // By role: "input", "labels", "model" and so on.
  std::map<std::string, std::string> options;      // As on the command line, without the dashes.
  std::string results_checksum;  // Of results.csv as it was written, if the record was read from a folder.

  std::map<std::string, Path>
      moved;  // Inputs that were moved or copied along with the folder, by their old paths.

  std::vector<TableSource> Inputs(const std::string& role) const;

  void Record(const OptionVisitor& declared);

  // Sets each option that was not given, and is as in `defaults`, to what was recorded. Returns those that
  // changed, as
  // they would be typed.
  std::vector<std::string> Restore(const OptionVisitor& declared, const OptionVisitor& defaults,
                                   const std::function<bool(const Option&)>& wanted = {}) const;
  template <class Options>
  Options Restore(Options given = {}) const {
    Options defaults;
    Restore(ListOptions(given), ListOptions(defaults));
    return given;
  }
};

// Writes the files, the inputs that are in memory (as given-NAME), and run.json, which also has the checksum
// of each file. By the earlier run.json, it removes that run's files. A file in the way that was edited, is
// not ours or is an input is moved aside. The `stores` come first, replace what is there, and belong to no
// one run.
void WriteRunFolder(const Path& folder, std::vector<OutputFile> stores, std::vector<OutputFile> files,
                    const RunRecord& record, std::string_view version, Progress& progress);

void MoveAside(const Path& path, Progress& progress);  // To its KeptPath, with a note.

std::string ChecksumText(std::span<const std::string_view> pieces);  // As run.json has it.

// The output folder that `path` is, or lies directly in; canonical. Empty if there is none.
Path RunFolderOf(const Path& path);

// While it lives, no other job or review writes into the folder. It makes the folder, and throws if a review
// has it.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);             // For a review, which a job refuses too.
  FolderLock(const Path& folder, Progress& progress);  // For a job, which waits for other jobs.

 private:
  Descriptor turn_;
  Descriptor file_;
};

// Of the run that wrote the table `results`. Empty if none did.
RunRecord ReadRunRecord(const Path& results);

}  // namespace fewsight
