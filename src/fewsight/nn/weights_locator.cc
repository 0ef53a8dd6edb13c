#include "fewsight/nn/weights_locator.h"

#include <map>
#include <mutex>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/formats/digest.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

struct KnownFile {
  Path path;
  std::string identity;  // When it was hashed.
};

std::mutex known_mutex;
std::map<std::string, KnownFile, std::less<>> known_files;

Path Link(std::string_view hash) { return CacheFolder() / "networks" / Path(hash).filename(); }

}  // namespace

std::string WeightsLocator::Remember(const Path& file) {
  const KnownFile known{.path = fs::absolute(file), .identity = FileIdentity(file)};
  std::string hash = Sha256OfFile(file);
  const std::lock_guard lock(known_mutex);
  known_files[hash] = known;
  std::error_code ignored;  // Without the link, apply asks for the path.
  fs::create_directories(Link(hash).parent_path(), ignored);
  fs::remove(Link(hash), ignored);
  fs::create_symlink(known.path, Link(hash), ignored);
  return hash;
}

std::optional<Path> WeightsLocator::Find(std::string_view hash) {
  const std::lock_guard lock(known_mutex);
  const auto known = known_files.find(hash);
  if (known != known_files.end() && FileIdentity(known->second.path) == known->second.identity)
    return known->second.path;
  std::error_code missing;
  const Path path = known != known_files.end() ? known->second.path : fs::read_symlink(Link(hash), missing);
  return !missing && fs::is_regular_file(path, missing) && Sha256OfFile(path) == hash ? std::optional(path)
                                                                                      : std::nullopt;
}

const NetworkSpec& WeightsLocator::RememberFolder(const Path& folder) {
  const Path weights = folder / "model.safetensors";
  const std::string hash = Remember(weights);
  std::string names;
  for (const NetworkSpec& spec : Catalogue()) {
    names += fmt::format("{}{}", names.empty() ? "" : " or ", spec.name);
    if (spec.weights.sha256 != hash) continue;
    if (spec.class_names && fs::exists(folder / spec.class_names->name))
      Remember(folder / spec.class_names->name);
    return spec;
  }
  throw InputError(
      "{}: is not the publisher's file of {}, by its SHA-256. Download it again, or export another network "
      "to ONNX.",
      weights.string(), names);
}

Path WeightsLocator::Obtain(const HubFile& file, Progress& progress) {
  if (const std::optional<Path> local = Find(file.sha256)) return *local;
  return FetchFromHub(file,
                      "Try again when online, give --features a folder that holds the publisher's files, or "
                      "use --features builtin, which needs no download.",
                      progress);
}

}  // namespace fewsight
