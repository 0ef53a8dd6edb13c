#include "fewsight/dataset/run_record.h"

#include <algorithm>
#include <set>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/json.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunFile = "run.json";

std::string Fingerprint(std::span<const std::string_view> pieces) {
  Index size = 0;
  for (const std::string_view piece : pieces) size += std::ssize(piece);
  return fmt::format("{} bytes, crc32 {:08x}", size, Checksum(pieces));
}

// The run.json in `folder`, or null if there is none of ours.
nlohmann::json ReadRun(const Path& folder) {
  if (!fs::is_regular_file(folder / kRunFile)) return {};
  nlohmann::json run;
  ReasonForFailure([&] { run = ParseJson(InputFile(folder / kRunFile).All(), kRunFile); });
  return run.contains("fewsight") && run["files"].is_object() ? run : nlohmann::json();
}

bool IsUntouched(const Path& path, const nlohmann::json& fingerprint, std::span<const Path> inputs) {
  std::error_code ignored;
  if (!fs::is_regular_file(path)) return false;
  if (std::ranges::any_of(inputs, [&](const Path& input) { return fs::equivalent(input, path, ignored); }))
    return false;
  const std::string bytes = InputFile(path).All();
  return fingerprint == Fingerprint(std::vector<std::string_view>{bytes});
}

void MoveAside(const Path& path, Progress& progress) {
  const Path aside = KeptPath(path);
  fs::rename(path, aside);
  progress.Note(fmt::format("The earlier {} may hold your work, so it is kept as {}.",
                            path.filename().string(), aside.string()));
}

// JSON holds only UTF-8, and a path need not be that.
nlohmann::json SaveText(const std::string& bytes) {
  return EscapeBytes(bytes) == bytes ? nlohmann::json(bytes)
                                     : nlohmann::json(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

std::string LoadText(const nlohmann::json& saved) {
  if (saved.is_string()) return saved.get<std::string>();
  const std::vector<char> bytes = saved;
  return {bytes.begin(), bytes.end()};
}

// The first release recorded the kind only for a detector.
std::optional<ModelKind> KindOf(const std::string& command, const std::string& recorded) {
  if (!recorded.empty() || command == "apply") return FindNamed<ModelKind>(kModelKindNames, recorded);
  if (command == "topics") return ModelKind::kTopics;
  return command == "tag" ? ModelKind::kTagger : ModelKind::kClassifier;
}

}  // namespace

void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, const RunRecord& record,
                    std::string_view version, Progress& progress) {
  nlohmann::json run = {
      {"fewsight", version}, {"command", record.command}, {"options", nlohmann::json::object()}};
  for (const auto& [name, value] : record.options) run["options"][name] = SaveText(value);
  if (record.kind) run["options"]["kind"] = NameOf(*record.kind);
  std::vector<Path> inputs;
  for (const auto& [role, table] : record.inputs) {
    Path path = table.path();
    if (table.bytes() != nullptr) {
      const std::size_t earlier = run["inputs"][role].size();
      path = folder / fmt::format("given-{}{}{}", role, earlier > 0 ? std::to_string(earlier + 1) : "",
                                  Extension(table.name()));
      files.push_back({path.filename(), {*table.bytes()}});
    } else {
      inputs.push_back(path);
    }
    run["inputs"][role].push_back(SaveText(fs::absolute(path)));
  }
  for (const OutputFile& file : files) run["files"][file.name] = Fingerprint(file.pieces);
  const std::string run_text = run.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  files.push_back({kRunFile, {run_text}});

  ReplaceFiles(folder, files, [&] {
    progress.ThrowIfCancelled();

    const nlohmann::json earlier = ReadRun(folder)["files"];  // Their fingerprints, by name.
    for (const OutputFile& file : files) {
      const Path path = folder / file.name;
      const bool ours = file.name == kRunFile
                            ? earlier.is_object()
                            : earlier.contains(file.name) && IsUntouched(path, earlier[file.name], inputs);
      if (!ours && fs::exists(fs::symlink_status(path))) MoveAside(path, progress);
    }
    for (const auto& [name, fingerprint] : earlier.items()) {
      const bool stale = !run["files"].contains(name) && Path(name).filename() == name;
      if (!stale || !IsUntouched(folder / name, fingerprint, inputs)) continue;
      fs::remove(folder / name);
      progress.Note(fmt::format("Removed {} of the earlier run.", (folder / name).string()));
    }
  });
}

std::vector<TableSource> RunRecord::Inputs(const std::string& role) const {
  std::vector<TableSource> tables;
  for (auto [entry, end] = inputs.equal_range(role); entry != end; ++entry) tables.push_back(entry->second);
  return tables;
}

void RunRecord::Record(const OptionVisitor& declared) {
  for (const Option& option : declared.options) {
    for (const OptionValue& value : option.key.empty() ? std::vector<OptionValue>() : option.get()) {
      if (const auto* const table = std::get_if<TableSource>(&value)) {
        inputs.emplace(option.key, *table);
      } else {
        std::string& text = options[option.key];
        text += (text.empty() ? "" : ",") + std::get<std::string>(value);
      }
    }
  }
}

void RunRecord::Restore(const OptionVisitor& declared, const OptionVisitor& defaults) const {
  std::set<std::string> given;
  for (std::size_t i = 0; i < declared.options.size(); ++i) {
    if (declared.options[i].get() != defaults.options[i].get()) given.insert(declared.options[i].name);
  }
  for (const Option& option : declared.options) {
    if (given.contains(option.name) || given.contains(option.follows)) continue;
    const std::vector<TableSource> tables = Inputs(option.key);
    for (const TableSource& table : tables) option.set(table);
    if (tables.empty() && options.contains(option.key)) option.set(options.at(option.key));
  }
}

RunRecord ReadRunRecord(const Path& results) try {
  if (results.filename() != kResultsFile) return {};
  nlohmann::json run = ReadRun(results.parent_path());
  if (!run["files"].contains(kResultsFile)) return {};
  RunRecord record{.command = run["command"]};
  for (const auto& [name, value] : run["options"].items()) record.options[name] = LoadText(value);
  for (const auto& [role, paths] : run["inputs"].items()) {
    for (const nlohmann::json& path : paths) record.inputs.emplace(role, LoadText(path));
  }
  record.kind = KindOf(record.command, record.options["kind"]);
  record.options.erase("kind");
  // As the first release called the features of its detector.
  if (record.command == "detect" && record.options["features"] == "own") record.options["features"] = "hog";
  return record;
} catch (const nlohmann::json::exception&) {
  throw InputError("{}: is damaged. Run the job again, or remove it.",
                   (results.parent_path() / kRunFile).string());
}

}  // namespace fewsight
