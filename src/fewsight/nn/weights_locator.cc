#include "fewsight/nn/weights_locator.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/formats/digest.h"
#include "fewsight/nn/onnx_file.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

// A network's file, then any that hold its weights.
std::vector<Path> FilesOf(const Path& network) {
  std::vector<Path> files = ExternalDataFiles(network);
  files.insert(files.begin(), network);
  return files;
}

std::string Identity(std::span<const Path> files) {
  std::string identity;
  for (const Path& file : files) identity += FileIdentity(file) + "\n";
  return identity;
}

// A network goes by the hash of its own file, as in the models of 0.1.0. If it has more files, it also goes
// by the hash of all their hashes. The last is the one to store.
std::vector<std::string> Hashes(std::span<const Path> files) {
  std::vector<std::string> hashes = {Sha256OfFile(files[0])};
  std::string joined = hashes[0];
  for (const Path& file : files.subspan(1)) joined += Sha256OfFile(file);
  if (files.size() > 1) hashes.push_back(Sha256(joined));
  return hashes;
}

struct KnownNetwork {
  std::vector<Path> files;
  std::string identity;  // When they were hashed.
};

std::mutex known_mutex;
std::map<std::string, KnownNetwork, std::less<>> known_networks;

Path Link(std::string_view hash) { return CacheFolder() / "networks" / Path(hash).filename(); }

}  // namespace

std::string WeightsLocator::Remember(const Path& file) {
  const std::vector<Path> files = FilesOf(fs::absolute(file));
  const KnownNetwork known{files, Identity(files)};
  const std::vector<std::string> hashes = Hashes(files);
  const std::lock_guard lock(known_mutex);
  for (const std::string& hash : hashes) {
    known_networks[hash] = known;
    std::error_code ignored;  // Without the link, apply asks for the path.
    fs::create_directories(Link(hash).parent_path(), ignored);
    fs::remove(Link(hash), ignored);
    fs::create_symlink(files[0], Link(hash), ignored);
  }
  return hashes.back();
}

std::optional<Path> WeightsLocator::Find(std::string_view hash) {
  const std::lock_guard lock(known_mutex);
  const auto known = known_networks.find(hash);
  if (known != known_networks.end() && Identity(known->second.files) == known->second.identity)
    return known->second.files[0];
  std::error_code missing;
  const Path path =
      known != known_networks.end() ? known->second.files[0] : fs::read_symlink(Link(hash), missing);
  bool fits = false;
  if (!missing) ReasonForFailure([&] { fits = std::ranges::count(Hashes(FilesOf(path)), hash) > 0; });
  return fits ? std::optional(path) : std::nullopt;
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
