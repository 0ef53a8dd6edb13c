// What a job found, and its output folder.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/jobs/items.h"
#include "fewsight/jobs/model.h"

namespace fewsight {

std::string_view Version();

struct Run {
  std::string command;
  std::multimap<std::string, Path> inputs;     // By role: "input", "labels", "signs", "model".
  std::map<std::string, std::string> options;  // As on the command line, without the dashes.

  std::vector<Answer> results;
  std::vector<Skipped> skipped;
  std::optional<Model> model;
  std::string report;
  std::map<std::string, std::string> tables;  // Further files, by name.
};

// Writes results.csv, report.html, run.json and whichever of the others there are.
void SaveRun(const Run& run, const Path& folder, Progress& progress);

// A row for each of INPUT's items. An answer below `min_confidence` becomes "none of these".
std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Predictions& predictions, const Examples& examples,
                                float min_confidence);

}  // namespace fewsight
