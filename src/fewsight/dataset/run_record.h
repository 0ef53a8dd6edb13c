// An output folder's run.json, and replacing its files without touching a person's work.
#pragma once

#include <map>

#include "fewsight/base/kinds.h"
#include "fewsight/base/progress.h"
#include "fewsight/formats/options.h"
#include "fewsight/formats/replace_files.h"

namespace fewsight {

inline constexpr const char* kResultsFile = "results.csv";

struct RunRecord {
  std::string command;                             // Empty if there is no run.json.
  std::optional<ModelKind> kind;                   // What the results are about, if that is known.
  std::multimap<std::string, TableSource> inputs;  // By role: "input", "labels", "model" and so on.
  std::map<std::string, std::string> options;      // As on the command line, without the dashes.

  std::vector<TableSource> Inputs(const std::string& role) const;

  void Record(const OptionVisitor& declared);

  // Sets each option that is as in `defaults` to what was recorded.
  void Restore(const OptionVisitor& declared, const OptionVisitor& defaults) const;
  template <class Options>
  Options Restore(Options given = {}) const {
    Options defaults;
    Restore(ListOptions(given), ListOptions(defaults));
    return given;
  }
};

// Writes the files, the inputs that are in memory (as given-NAME), and run.json, which also has the checksum
// of each file. By the earlier run.json, it removes that run's files. A file in the way that was edited, is
// not ours or is an input is moved aside.
void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, const RunRecord& record,
                    std::string_view version, Progress& progress);

// Of the run that wrote the table `results`. Empty if none did.
RunRecord ReadRunRecord(const Path& results);

}  // namespace fewsight
