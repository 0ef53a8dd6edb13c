#include "fewsight/pipeline/outcome.h"

#include "fewsight/base/error.h"
#include "fewsight/dataset/results.h"

namespace fewsight {

RunRecord RecordOf(const Path& folder) {
  RunRecord record = ReadRunRecord(ResultsPath(folder));
  if (record.command.empty())
    throw InputError(
        "{}: is not the output of a job, with results.csv and run.json. Give the folder that was its -o.",
        folder.string());
  return record;
}

Path InputOf(const RunRecord& record, const Path& folder, std::string_view remedy) {
  const std::vector<Path> inputs = record.Inputs("input");
  if (inputs.empty()) throw InputError("{}: was made from items in memory. {}", folder.string(), remedy);
  if (!std::filesystem::exists(inputs[0]))
    throw InputError("{}: was made from {}, which is not there now. {}", folder.string(), inputs[0].string(),
                     remedy);
  return inputs[0];
}

}  // namespace fewsight
