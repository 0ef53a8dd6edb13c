#include "fewsight/formats/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/json.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunFile = "run.json";

// Files written beside their places, in a folder that no other run writes to meanwhile. Those that are not
// committed are removed.
class Staging {
 public:
  explicit Staging(Path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
    lock_ = Descriptor(folder_, O_RDONLY | O_DIRECTORY);
    flock(lock_.get(),
          LOCK_EX);  // Some network file systems have no locks; one run alone is still safe there.
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    for (const std::string& name : names_) fs::remove(Temporary(name), ignored);
  }

  void Write(std::span<const OutputFile> files) {
    for (const OutputFile& file : files) names_.push_back(file.name);
    ParallelEach(std::ssize(files), [&](Index i) { WriteFile(Temporary(files[i].name), files[i].pieces); });
  }

  void Commit() {
    for (const std::string& name : names_) fs::rename(Temporary(name), folder_ / name);
    fsync(lock_.get());  // So that the new names outlast a power cut too.
  }

 private:
  Path Temporary(const std::string& name) const { return folder_ / ("." + name + ".partial"); }

  Path folder_;
  Descriptor lock_;
  std::vector<std::string> names_;
};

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
nlohmann::json SavePath(const Path& path) {
  const std::string bytes = fs::absolute(path).string();
  return EscapeBytes(bytes) == bytes ? nlohmann::json(bytes)
                                     : nlohmann::json(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

Path LoadPath(const nlohmann::json& saved) {
  if (saved.is_string()) return saved.get<std::string>();
  const std::vector<char> bytes = saved;
  return std::string(bytes.begin(), bytes.end());
}

}  // namespace

void RequireWritableFolder(const Path& folder) {
  std::error_code ignored;
  Path existing = fs::absolute(folder.empty() ? "." : folder);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) {
    throw InputError("{}: is a file, so the output cannot go into it. Give -o another path.",
                     existing.string());
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError("{}: cannot be written to. Give -o another path, or change its permissions.",
                     existing.string());
  }
}

void ReplaceFiles(const Path& folder, std::span<const OutputFile> files) {
  Staging staging(folder.empty() ? "." : folder);
  staging.Write(files);
  staging.Commit();
}

void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, const RunRecord& record,
                    std::string_view version, Progress& progress) {
  nlohmann::json run = {{"fewsight", version}, {"command", record.command}, {"options", record.options}};
  std::vector<Path> inputs;
  for (const auto& [role, path] : record.inputs)
    run["inputs"][role].push_back(SavePath(inputs.emplace_back(path)));
  for (const OutputFile& file : files) run["files"][file.name] = Fingerprint(file.pieces);
  const std::string run_text = run.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  files.push_back({kRunFile, {run_text}});

  Staging staging(folder);
  staging.Write(files);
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
  staging.Commit();
}

std::vector<Path> RunRecord::Inputs(const std::string& role) const {
  std::vector<Path> paths;
  for (auto [entry, end] = inputs.equal_range(role); entry != end; ++entry) paths.push_back(entry->second);
  return paths;
}

RunRecord ReadRunRecord(const Path& output) try {
  nlohmann::json run = ReadRun(output.parent_path());
  if (!run["files"].contains(output.filename().string())) return {};
  RunRecord record{.command = run["command"], .options = run["options"]};
  for (const auto& [role, paths] : run["inputs"].items()) {
    for (const nlohmann::json& path : paths) record.inputs.emplace(role, LoadPath(path));
  }
  return record;
} catch (const nlohmann::json::exception&) {
  throw InputError("{}: is damaged. Run the job again, or remove it.",
                   (output.parent_path() / kRunFile).string());
}

Path KeptPath(const Path& path) {
  for (int number = 1;; ++number) {
    Path aside = Path(path).replace_extension(fmt::format(".kept-{}{}", number, path.extension().string()));
    if (!fs::exists(fs::symlink_status(aside))) return aside;
  }
}

}  // namespace fewsight
