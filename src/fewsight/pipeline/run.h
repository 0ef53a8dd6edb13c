// What a job found, and its output folder.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fewsight/base/records.h"
#include "fewsight/dataset/labels.h"
#include "fewsight/detect/detector.h"
#include "fewsight/formats/output.h"
#include "fewsight/model/model.h"
#include "fewsight/pipeline/items.h"

namespace fewsight {

std::string_view Version();

enum class Method { kDefault, kPaper };
inline const char* MethodName(Method method) { return method == Method::kPaper ? "paper" : "default"; }

struct Run : RunRecord {
  std::vector<Answer> results;
  std::vector<Skipped> skipped;
  std::optional<Model> model;
  std::optional<Detector> detector;  // In its place.
  std::string report;
  std::map<std::string, std::string> tables;  // Further files, by name.
};

// A run that knows its inputs, the options that made the rows, and what was skipped.
Run StartRun(std::string command, const Source& source, const Items& items);
// For Model::regions.
std::string FoundRegions(const Source& source);
void RecordLabels(Run& run, std::span<const Path> paths, const AttachedLabels& attached);

// Writes results.csv, run.json and whichever of the others there are.
void SaveRun(const Run& run, const Path& folder, Progress& progress);

// The answers that add(row, answers) appends for each of INPUT's rows, with their ids and places filled in,
// and an empty one for an image without crops.
std::vector<Answer> ListRows(const Items& items, const std::function<void(Index, std::vector<Answer>&)>& add);

// One for each row. An answer below `min_confidence` becomes "none of these".
std::vector<Answer> ListAnswers(const Items& items, std::span<const std::string> classes,
                                const Predictions& predictions, const Examples& examples,
                                float min_confidence);

}  // namespace fewsight
