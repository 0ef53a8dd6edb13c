#include "fewsight/io/output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"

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
  auto run = nlohmann::json::parse(InputFile(folder / kRunFile).All(), nullptr, /*allow_exceptions=*/false);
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
  for (int number = 1;; ++number) {
    const Path aside =
        Path(path).replace_extension(fmt::format(".kept-{}{}", number, path.extension().string()));
    if (fs::exists(fs::symlink_status(aside))) continue;
    fs::rename(path, aside);
    return progress.Note(fmt::format("The earlier {} may hold your work, so it is kept as {}.",
                                     path.filename().string(), aside.string()));
  }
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

void WriteRunFolder(const Path& folder, std::vector<OutputFile> files, nlohmann::json run,
                    std::span<const Path> inputs, Progress& progress) {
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

std::string RecordedCommand(const Path& output) {
  nlohmann::json run = ReadRun(output.parent_path());
  return run["files"].contains(output.filename().string()) && run["command"].is_string() ? run["command"]
                                                                                         : "";
}

std::string RecordedOption(const Path& output, const std::string& name) {
  nlohmann::json run = ReadRun(output.parent_path());
  return run["files"].contains(output.filename().string()) && run["options"].contains(name)
             ? run["options"][name]
             : "";
}

std::vector<Path> RecordedInputs(const Path& output, const std::string& role) {
  nlohmann::json run = ReadRun(output.parent_path());
  if (!run["files"].contains(output.filename().string()) || !run["inputs"].contains(role)) return {};
  const std::vector<std::string> paths = run["inputs"][role];
  return {paths.begin(), paths.end()};
}

}  // namespace fewsight
