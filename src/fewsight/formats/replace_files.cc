#include "fewsight/formats/replace_files.h"

#include "fewsight/base/error.h"
#include "fewsight/base/parallel.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

// Files written beside their places, in a folder that no other run writes to meanwhile. Those that are not
// committed are removed.
class Staging {
 public:
  explicit Staging(Path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
    lock_ = Descriptor(folder_);
    lock_.Lock();
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    for (const std::string& name : names_) fs::remove(Temporary(name), ignored);
  }

  void Write(std::span<const OutputFile> files) {
    for (const OutputFile& file : files) names_.push_back(file.name);
    ParallelEach(std::ssize(files), [&](Index i) {
      Descriptor(Temporary(files[i].name), Descriptor::Mode::kReplace).Write(files[i].pieces);
    });
  }

  void Commit() {
    for (const std::string& name : names_) fs::rename(Temporary(name), folder_ / name);
    lock_.Sync();
  }

 private:
  Path Temporary(const std::string& name) const { return folder_ / ("." + name + ".partial"); }

  Path folder_;
  Descriptor lock_;
  std::vector<std::string> names_;
};

}  // namespace

void RequireWritableFolder(const Path& folder) {
  std::error_code ignored;
  Path existing = fs::absolute(folder.empty() ? "." : folder);
  while (!fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) {
    throw InputError("{}: is a file, so the output cannot go into it. Give -o another path.",
                     existing.string());
  }
  if (!MayWriteInto(existing)) {
    throw InputError("{}: cannot be written to. Give -o another path, or change its permissions.",
                     existing.string());
  }
}

void ReplaceFiles(const Path& folder, std::span<const OutputFile> files,
                  const std::function<void()>& before_renaming) {
  Staging staging(folder.empty() ? "." : folder);
  staging.Write(files);
  before_renaming();
  staging.Commit();
}

Path KeptPath(const Path& path) {
  for (int number = 1;; ++number) {
    Path aside = Path(path).replace_extension(fmt::format(".kept-{}{}", number, path.extension().string()));
    if (!fs::exists(fs::symlink_status(aside))) return aside;
  }
}

}  // namespace fewsight
