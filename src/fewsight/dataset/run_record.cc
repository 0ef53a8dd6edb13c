#include "fewsight/dataset/run_record.h"

#include <algorithm>
#include <set>
#include <thread>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/csv.h"
#include "fewsight/formats/json.h"
#include "fewsight/formats/model_file.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunFile = "run.json";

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
  return fingerprint == ChecksumText(std::vector<std::string_view>{bytes});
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

std::string ChecksumText(std::span<const std::string_view> pieces) {
  Index size = 0;
  for (const std::string_view piece : pieces) size += std::ssize(piece);
  return fmt::format("{} bytes, crc32 {:08x}", size, Checksum(pieces));
}

void MoveAside(const Path& path, Progress& progress) {
  const Path aside = KeptPath(path);
  fs::rename(path, aside);
  progress.Note(fmt::format("The earlier {} may hold your work, so it is kept as {}.",
                            path.filename().string(), aside.string()));
}

FolderLock::FolderLock(const Path& folder) {
  RequireWritableFolder(folder);
  fs::create_directories(folder);
  file_ = Descriptor(folder / ".review.lock", Descriptor::Mode::kUpdate);
  if (!file_.TryLock())
    throw InputError(
        "{}: another review or job has it open. Use that review's page, end it, or choose another folder.",
        folder.string());
}

FolderLock::FolderLock(const Path& folder, Progress& progress) {
  RequireWritableFolder(folder);
  fs::create_directories(folder);
  turn_ = Descriptor(folder / ".job.lock", Descriptor::Mode::kUpdate);
  if (!turn_.TryLock())
    progress.Note(fmt::format("Waiting for another job that writes into {}.", folder.string()));
  while (!turn_.TryLock()) {
    progress.ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  file_ = FolderLock(folder).file_;
}

Path RunFolderOf(const Path& path) {
  if (path.empty()) return {};
  const Path folder =
      fs::weakly_canonical(fs::absolute(fs::is_directory(path) ? path / kRunFile : path)).parent_path();
  return ReadRun(folder).is_null() ? Path() : folder;
}

void WriteRunFolder(const Path& folder, std::vector<OutputFile> stores, std::vector<OutputFile> files,
                    const RunRecord& record, std::string_view version, Progress& progress) {
  nlohmann::json run = {
      {"fewsight", version}, {"command", record.command}, {"options", nlohmann::json::object()}};
  for (const auto& [name, value] : record.options) run["options"][name] = SaveText(value);
  if (record.kind) run["options"]["kind"] = NameOf(*record.kind);
  std::vector<Path> inputs;
  for (const auto& [role, table] : record.inputs) {
    Path path = table.path();
    if (table.bytes() != nullptr) {
      const auto is_taken = [&] {
        return std::ranges::count(files, path.filename().string(), &OutputFile::name) > 0 ||
               std::ranges::any_of(record.inputs, [&](const auto& input) {
                 return input.second.path().filename() == path.filename();
               });
      };
      for (int number = 1; number == 1 || is_taken(); ++number)
        path = folder / fmt::format("given-{}{}{}", role, number > 1 ? std::to_string(number) : "",
                                    Extension(table.name()));
      files.push_back(
          {path.filename(), {Extension(path) == ".npy" ? "" : MarkFor(*table.bytes()), *table.bytes()}});
    } else {
      inputs.push_back(path);
    }
    run["inputs"][role].push_back(SaveText(fs::absolute(path)));
    run["relative"][role].push_back(SaveText(fs::relative(fs::absolute(path), fs::absolute(folder))));
  }
  if (record.options.contains("features"))
    std::ranges::transform(Split(record.options.at("features"), ","), std::back_inserter(inputs), ModelPath);
  if (record.command == "apply")
    inputs.push_back(ModelPath(folder));  // It may be the model that was applied from memory.
  for (const OutputFile& file : files) run["files"][file.name] = ChecksumText(file.pieces);
  const std::string run_text = run.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  files.push_back({kRunFile, {run_text}});

  stores.insert(stores.end(), files.begin(), files.end());
  ReplaceFiles(folder, stores, [&] {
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
        inputs.emplace(option.key, table->bytes() != nullptr ? *table : fs::absolute(table->path()));
      } else {
        std::string& text = options[option.key];
        text += (text.empty() ? "" : ",") + std::get<std::string>(value);
      }
    }
  }
}

std::vector<std::string> RunRecord::Restore(const OptionVisitor& declared, const OptionVisitor& defaults,
                                            const std::function<bool(const Option&)>& wanted) const {
  std::set<std::string> given = declared.given != nullptr ? *declared.given : std::set<std::string>();
  std::vector<std::string> taken;
  for (std::size_t i = 0; i < declared.options.size(); ++i) {
    if (declared.options[i].get() != defaults.options[i].get()) given.insert(declared.options[i].name);
  }
  RunRecord now;
  now.Record(declared);
  const auto text = [](const RunRecord& record, const std::string& key) {
    return record.options.contains(key) ? record.options.at(key) : "";
  };
  const auto was_changed = [&](const std::string& name) {
    return given.contains(name) && (text(now, name) != text(*this, name) || now.Inputs(name) != Inputs(name));
  };
  for (const Option& option : declared.options) {
    if (given.contains(option.name) || was_changed(option.follows) || (wanted && !wanted(option))) continue;
    const std::vector<OptionValue> before = option.get();
    const std::vector<TableSource> tables = Inputs(option.key);
    for (const TableSource& table : tables) option.set(table);
    if (tables.empty() && options.contains(option.key)) option.set(options.at(option.key));
    if (option.get() == before) continue;
    taken.push_back("--" + option.name);
    if (option.form != Option::Form::kFlag)
      taken.back() += " " + (tables.empty() ? options.at(option.key) : tables[0].name());
  }
  return taken;
}

RunRecord ReadRunRecord(const Path& results) try {
  if (results.filename() != kResultsFile) return {};
  nlohmann::json run = ReadRun(results.parent_path());
  if (!run["files"].contains(kResultsFile)) return {};
  RunRecord record{.command = run["command"], .results_checksum = run["files"][kResultsFile]};
  for (const auto& [name, value] : run["options"].items()) record.options[name] = LoadText(value);
  for (const auto& [role, paths] : run["inputs"].items()) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      Path path = LoadText(paths.at(i));
      const nlohmann::json& relative = run["relative"][role][i];
      const Path near = relative.is_null()
                            ? path
                            : fs::weakly_canonical(fs::absolute(results).parent_path() / LoadText(relative));
      if (std::error_code missing; fs::exists(near) && !fs::equivalent(near, path, missing)) {
        record.moved[EscapeBytes(fs::weakly_canonical(path).string())] = near;
        path = near;
      }
      record.inputs.emplace(role, path);
    }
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
