#include "fewsight/jobs/features.h"

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/dataset/results.h"
#include "fewsight/dataset/run_record.h"
#include "fewsight/formats/csv.h"

namespace fewsight {

void VisitOptions(DescribeOptions& options, OptionVisitor& visitor) {
  VisitOptions(options.input, visitor);
  VisitOptions(options.features, visitor);
}

Items Describe(const DescribeOptions& options, Progress& progress) {
  Validate(options);
  Source source = options.input;
  source.fingerprinted = false;
  return LoadItems(options.input.Open(progress), source, {.features = options.features}, progress);
}

void RequireFeaturesPath(const Path& path, const Path& input) {
  if (Lower(path.extension().string()) != ".npy" || std::filesystem::is_directory(path)) {
    throw InputError("-o {}: features writes one .npy file. Give a name like features.npy.", path.string());
  }
  for (const Path& written : {path, IdsPath(path)}) {
    if (std::error_code missing; std::filesystem::equivalent(written, input, missing)) {
      throw InputError("-o {}: would replace INPUT. Give another name.", path.string());
    }
  }
  RequireWritableFolder(path.parent_path());
}

void SaveFeatures(const Items& items, const Path& path, Progress& progress) {
  const std::string header = NpyHeader(items.features());
  std::vector<Answer> rows;
  for (Index row = 0; row < items.listed; ++row)
    rows.push_back({.id = items.Id(row), .where = items.where(row)});
  const std::string ids = FormatAnswers(rows, /*ids_only=*/true);
  const std::string skipped = FormatSkipped(items.collection.skipped);
  const Path skipped_path = Path(path).replace_extension(".skipped.csv");

  std::vector<OutputFile> files = {{path.filename(), {header, NpyValues(items.features())}},
                                   {IdsPath(path).filename(), {MarkFor(ids), ids}}};
  if (!items.collection.skipped.empty())
    files.push_back({skipped_path.filename(), {MarkFor(skipped), skipped}});
  const auto is_table = [](const Path& table) {
    const std::string head = std::filesystem::is_regular_file(table) ? ReadHead(table, 6) : "";
    return head.starts_with("id\n") || head.starts_with("id,") || head.starts_with("\ufeffid");
  };
  ReplaceFiles(path.parent_path(), files, [&] {
    const bool ours = is_table(IdsPath(path));
    for (const Path& earlier : {path, IdsPath(path), skipped_path}) {
      if (std::filesystem::exists(earlier) && !(earlier == skipped_path ? is_table(earlier) : ours))
        MoveAside(earlier, progress);
    }
  });
  if (items.collection.skipped.empty()) std::filesystem::remove(skipped_path);
}

}  // namespace fewsight
