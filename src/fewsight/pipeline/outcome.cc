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
  const std::vector<TableSource> inputs = record.Inputs("input");
  if (inputs.empty()) throw InputError("{}: was made from items in memory. {}", folder.string(), remedy);
  if (!inputs[0].exists())
    throw InputError("{}: was made from {}, which is not there now. {}", folder.string(), inputs[0].name(),
                     remedy);
  return inputs[0].path();
}

}  // namespace fewsight
