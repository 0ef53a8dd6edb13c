// Putting a job's files in place: whole or not at all, and never over a person's work.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct OutputFile {
  std::string name;
  std::vector<std::string_view> pieces;  // Its bytes.
};

// Throws now, before the work, if `folder` cannot be made or written to. Creates nothing.
void RequireWritableFolder(const Path& folder);

// Writes all the files under temporary names, and only then renames them over any that are there.
void ReplaceFiles(const Path& folder, std::span<const OutputFile> files);

// What run.json says.
struct RunRecord {
  std::string command;
  std::multimap<std::string, Path> inputs;     // By role: "input", "labels", "model" and so on.
  std::map<std::string, std::string> options;  // As on the command line, without the dashes.

  std::vector<Path> Inputs(const std::string& role) const;
  std::string Option(const std::string& name) const { return options.contains(name) ? options.at(name) : ""; }
};

// Writes the files and run.json, which also has the checksum of each file. By the earlier run.json, it
// removes that run's files. A file in the way that was edited, is not ours or is an input is moved aside.
void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, const RunRecord& record,
                    std::string_view version, Progress& progress);

// Of the run that wrote the file `output`. Empty if none did.
RunRecord ReadRunRecord(const Path& output);

// Where a file that may hold a person's work is kept instead of being replaced: results.kept-1.csv.
Path KeptPath(const Path& path);

}  // namespace fewsight
