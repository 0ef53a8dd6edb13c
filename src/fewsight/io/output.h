// Putting a job's files in place: whole or not at all, and never over a person's work.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/io/file.h"

namespace fewsight {

struct OutputFile {
  std::string name;
  std::vector<std::string_view> pieces;  // Its bytes.
};

// Throws now, before the work, if `folder` cannot be made or written to. Creates nothing.
void RequireWritableFolder(const Path& folder);

// Writes all the files under temporary names, and only then renames them over any that are there.
void ReplaceFiles(const Path& folder, std::span<const OutputFile> files);

// Writes the files and run.json, which is `run` with the checksum of each file. By the earlier run.json, it
// removes that run's files. A file in the way that was edited, is not ours or is one of `inputs` is moved
// aside.
void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, nlohmann::json run,
                    std::span<const Path> inputs, Progress& progress);

// The inputs that the run.json beside `output` lists under `role`; none unless that run wrote `output`.
std::vector<Path> RecordedInputs(const Path& output, const std::string& role);

// Likewise its command, or an empty string.
std::string RecordedCommand(const Path& output);
std::string RecordedOption(const Path& output, const std::string& name);

}  // namespace fewsight
