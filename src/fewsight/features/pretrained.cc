#include "fewsight/features/pretrained.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "fewsight/base/error.h"
#include "fewsight/base/text.h"
#include "fewsight/features/cache.h"
#include "fewsight/formats/digest.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/nn/hub.h"
#include "fewsight/nn/runtime.h"

namespace fewsight {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDinov2 = "dinov2-small";
constexpr std::string_view kResnet = "resnet-50";
constexpr int kDinov2Patch = 14;
constexpr int kUsualInput = 224;  // 168 is 1.8 times as fast, but costs from 1 to 5 points on hard classes.
constexpr int kLargestInput = 2048;
constexpr std::string_view kResnetRevision = "34c2154c194f829b11125337b98c8f5f9965ff19";
constexpr HubFile kDinov2Weights = {
    "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 88'249'960};
constexpr HubFile kResnetWeights = {"microsoft/resnet-50", kResnetRevision, "model.safetensors",
                                    "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e",
                                    102'482'854};
constexpr HubFile kResnetConfig = {"microsoft/resnet-50", kResnetRevision, "config.json",
                                   "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e",
                                   69'556};

// All that a model keeps of a network.
struct NetworkConfig {
  std::string kind;  // kDinov2, kResnet or "onnx".
  std::string output = "pooled";
  std::string sha256;
  std::string file;  // The name of an ONNX file, for messages.
  int width = 0;
  int height = 0;
  int channels = 3;
  Index size = 0;
  std::vector<float> mean = {0.485F, 0.456F, 0.406F};
  std::vector<float> deviation = {0.229F, 0.224F, 0.225F};
  bool float32 = false;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NetworkConfig, kind, output, sha256, file, width, height, channels, size,
                                   mean, deviation, float32)

// Where the user's own copies are, by hash: for this process, and as links in the cache folder for later
// ones.
class WeightsLocator {
 public:
  static std::string Remember(const Path& path) {
    std::string hash = Sha256OfFile(path);
    const std::lock_guard lock(mutex_);
    known_[hash] = path;
    std::error_code ignored;  // Without the link, apply asks for the path.
    fs::create_directories(Link(hash).parent_path(), ignored);
    fs::remove(Link(hash), ignored);
    fs::create_symlink(fs::absolute(path), Link(hash), ignored);
    return hash;
  }

  static std::optional<Path> Find(std::string_view hash) {
    const std::lock_guard lock(mutex_);
    if (const auto found = known_.find(std::string(hash)); found != known_.end()) return found->second;
    std::error_code missing;
    const Path path = fs::read_symlink(Link(hash), missing);
    return !missing && fs::is_regular_file(path, missing) && Sha256OfFile(path) == hash ? std::optional(path)
                                                                                        : std::nullopt;
  }

 private:
  static Path Link(std::string_view hash) { return CacheFolder() / "networks" / Path(hash).filename(); }

  static inline std::mutex mutex_;
  static inline std::map<std::string, Path> known_;
};

Path Obtain(const HubFile& file, Progress& progress) {
  if (const std::optional<Path> local = WeightsLocator::Find(file.sha256)) return *local;
  return FetchFromHub(file,
                      "Try again when online, give --features a folder that holds the publisher's files, or "
                      "use --features builtin, which needs no download.",
                      progress);
}

class Pretrained : public FixedSizeExtractor {
 public:
  Pretrained(NetworkConfig config, std::shared_ptr<const Network> network)
      : FixedSizeExtractor({config.width, config.height, config.channels}),
        config_(std::move(config)),
        network_(std::move(network)) {}

  static FewsightNetworkSpec Spec(const NetworkConfig& config) {
    return {.architecture = config.kind == kDinov2   ? kFewsightDinov2
                            : config.kind == kResnet ? kFewsightResnet
                                                     : kFewsightOnnx,
            .output = config.output == "patches"         ? kFewsightPatches
                      : config.output == "both"          ? kFewsightPooledAndPatches
                      : config.output == "probabilities" ? kFewsightProbabilities
                                                         : kFewsightPooled,
            .side = config.width,
            .bf16 = !config.float32 && FastPrecisions().bf16 ? 1 : 0,
            .int8 = !config.float32 && FastPrecisions().int8 ? 1 : 0};
  }

  Index size() const override { return config_.size; }
  int min_side() const override { return std::max(config_.width, config_.height); }
  bool slow() const override { return true; }
  nlohmann::json Save(const std::string& /*prefix*/, ModelArrays& /*arrays*/) const override {
    return config_;
  }

  std::shared_ptr<Extractor> WithPatches() const override {
    if (config_.kind != kDinov2 || config_.output != "pooled") return nullptr;
    if (!with_patches_) {
      NetworkConfig both = config_;
      both.output = "both";
      both.size *= 1 + (config_.width / kDinov2Patch) * (config_.height / kDinov2Patch);
      with_patches_ = std::make_shared<Pretrained>(std::move(both), nullptr);
    }
    return with_patches_;
  }

  std::vector<std::string> Names(Progress& progress) const override {
    if (config_.output != "probabilities") return {};
    const auto labels =
        nlohmann::json::parse(InputFile(Obtain(kResnetConfig, progress)).All()).at("id2label");
    std::vector<std::string> names;
    for (Index i = 0; i < size(); ++i) {
      const std::string label = labels.at(std::to_string(i));
      names.push_back(
          fmt::format("{} ({})", label.substr(0, label.find(',')), i));  // Two classes are "crane".
    }
    return names;
  }

  void Prepare(Progress& progress) override {
    if (network_) return;
    const Path weights = FindWeights(progress);
    progress.Begin("Preparing the network", 0);
    network_ = std::make_shared<Network>(weights, Spec(config_));
    if (network_->input() != input() || network_->size() != size())
      throw InputError("The model does not fit its network {}. Learn it again.", weights.string());
  }

 private:
  Path FindWeights(Progress& progress) const {
    if (config_.kind != "onnx")
      return Obtain(config_.kind == kDinov2 ? kDinov2Weights : kResnetWeights, progress);
    if (const std::optional<Path> path = WeightsLocator::Find(config_.sha256)) return *path;
    throw InputError("The model needs the network {} (SHA-256 {}). Give its path with --features.",
                     Quote(config_.file), config_.sha256);
  }

  void Compute(const Image& image, std::span<float> out) const override {
    Require(network_ != nullptr, "a network must be prepared before it describes");
    Image normal = image;
    for (int channel = 0; channel < input().channels; ++channel) {
      const float mean = config_.mean[channel];
      const float gain = 1 / config_.deviation[channel];
      for (float& value : normal.plane(channel)) value = (std::clamp(value, 0.0F, 1.0F) - mean) * gain;
    }
    network_->Run(normal, out);
    if (!std::ranges::all_of(out, [](float value) { return std::abs(value) < 1e15F; })) {
      throw InputError("the network gives NaN or infinity for it; check --mean and --std");
    }
  }

  NetworkConfig config_;
  std::shared_ptr<const Network> network_;
  mutable std::shared_ptr<Extractor> with_patches_;  // Kept, so that it is prepared once.
};

std::vector<float> PerChannel(const std::vector<float>& given, std::vector<float> usual, const char* option) {
  if (given.empty()) return usual;
  if (given.size() != 1 && given.size() != 3)
    throw InputError("{} takes one number, or three with commas between them.", option);
  return given.size() == 3 ? given : std::vector<float>(3, given[0]);
}

std::unique_ptr<Extractor> ChooseOnnx(const Path& path, const NetworkOptions& options, Progress& progress) {
  const std::string head = Lower(Trim(InputFile(path).Head(64)));
  const char* const found = head.empty()                                  ? "empty"
                            : head.starts_with("version https://git-lfs") ? "a Git LFS pointer"
                            : head.starts_with('<')                       ? "a web page"
                                                                          : nullptr;
  if (found != nullptr)
    throw InputError("{}: is {}, not a network. Download the file itself.", path.string(), found);

  NetworkConfig config{.kind = "onnx",
                       .file = EscapeBytes(path.filename().string()),
                       .width = options.input_size.value_or(kUsualInput),
                       .float32 = true};
  config.mean = PerChannel(options.mean, config.mean, "--mean");
  config.deviation = PerChannel(options.deviation, config.deviation, "--std");
  progress.Begin("Preparing the network", 0);
  auto network = std::make_shared<const Network>(path, Pretrained::Spec(config));
  const auto [width, height, channels] = network->input();
  if (options.input_size && (width != config.width || height != config.width)) {
    throw InputError("{}: takes only images of {} x {}. Leave out --input-size.", path.string(), width,
                     height);
  }
  std::tie(config.width, config.height, config.channels, config.size) =
      std::tuple(width, height, channels, network->size());
  config.sha256 = WeightsLocator::Remember(path);
  return std::make_unique<Pretrained>(std::move(config), std::move(network));
}

// Returns which network the folder holds.
std::string_view RememberFolder(const Path& folder) {
  const std::string hash = WeightsLocator::Remember(folder / "model.safetensors");
  if (hash == kDinov2Weights.sha256) return kDinov2;
  if (hash != kResnetWeights.sha256) {
    throw InputError(
        "{}: is not the publisher's file of dinov2-small or resnet-50, by its SHA-256. Download it again, or "
        "export another network to ONNX.",
        (folder / "model.safetensors").string());
  }
  if (fs::exists(folder / kResnetConfig.name)) WeightsLocator::Remember(folder / kResnetConfig.name);
  return kResnet;
}

}  // namespace

std::unique_ptr<Extractor> ChooseNetwork(const std::string& name, const NetworkOptions& options,
                                         Progress& progress) {
  if (Extension(name) == ".onnx") return ChooseOnnx(name, options, progress);
  NetworkConfig config{.float32 = options.float32};
  std::string base = name;
  if (name.ends_with(":patches") || name.ends_with(":probabilities")) {
    config.output = name.substr(name.rfind(':') + 1);
    base.erase(name.rfind(':'));
  }
  config.kind = Lower(base);
  if (!IsPublishedNetwork(base)) {
    if (!fs::is_directory(base)) return nullptr;
    config.kind = RememberFolder(base);
  }
  const bool dinov2 = config.kind == kDinov2;
  if (config.output == (dinov2 ? "probabilities" : "patches"))
    throw InputError("--features: {} gives no {}.", config.kind, config.output);
  if (!options.mean.empty() || !options.deviation.empty())
    throw InputError("--mean and --std are for an ONNX file; {} has its own. Leave them out.", config.kind);

  config.sha256 = (dinov2 ? kDinov2Weights : kResnetWeights).sha256;
  config.width = config.height = options.input_size.value_or(kUsualInput);
  if (dinov2 && config.width % kDinov2Patch != 0) {
    throw InputError("--input-size: {} needs a multiple of {}, such as {}.", kDinov2, kDinov2Patch,
                     RoundUp(config.width, kDinov2Patch));
  }
  const Index grid = config.width / kDinov2Patch;
  config.size = dinov2                      ? 384 * (config.output == "patches" ? grid * grid : 1)
                : config.output == "pooled" ? 2048
                                            : 1000;
  return std::make_unique<Pretrained>(std::move(config), nullptr);
}

bool IsPublishedNetwork(const std::string& name) { return Lower(name) == kDinov2 || Lower(name) == kResnet; }

std::unique_ptr<Extractor> LoadNetwork(const nlohmann::json& saved) {
  for (const char* const name : {"width", "height", "size"}) LoadCount(saved.at(name));
  auto config = saved.get<NetworkConfig>();
  if (config.mean.size() != 3 || config.deviation.size() != 3 || config.size < 1 ||
      std::min(config.width, config.height) < 1 || std::max(config.width, config.height) > kLargestInput ||
      (config.kind != kDinov2 && config.kind != kResnet && config.kind != "onnx")) {
    throw InputError("its features {} are unknown or not valid", Quote(config.kind));
  }
  return std::make_unique<Pretrained>(std::move(config), nullptr);
}

void RememberNetwork(const Path& path) {
  if (fs::is_directory(path)) {
    RememberFolder(path);
  } else {
    WeightsLocator::Remember(path);
  }
}

}  // namespace fewsight
