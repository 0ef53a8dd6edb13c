#include "fewsight/features/pretrained.h"

#include "fewsight/base/text.h"
#include "fewsight/formats/model_file.h"
#include "fewsight/image/resample.h"
#include "fewsight/nn/runtime.h"
#include "fewsight/nn/weights_locator.h"

namespace fewsight {
namespace {

constexpr int kLargestInput = 2048;

// All that a model keeps of a network.
struct NetworkConfig {
  std::string kind;  // A name in the catalogue, or kOnnx.
  std::string output = "pooled";
  std::string sha256;
  std::string file;  // The name of an ONNX file, for messages.
  int width = 0;
  int height = 0;
  int channels = 3;
  Index size = 0;
  std::array<float, 3> mean{};
  std::array<float, 3> deviation{};
  bool float32 = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NetworkConfig, kind, output, sha256, file, width, height, channels, size,
                                   mean, deviation, float32)

std::shared_ptr<const Network> Open(const NetworkConfig& config, const Path& weights, bool tokens,
                                    Progress& progress) {
  progress.Begin("Preparing the network", 0);
  const NetworkSpec* const spec = FindNetwork(config.kind);
  std::vector<TensorSpec> outputs = {{.name = config.output}};
  if (config.size > 0) outputs[0].shape = {1, config.size};
  if (tokens) outputs.push_back({.name = "patches"});
  const TensorSpec input{.name = "pixels", .shape = {1, config.channels, config.height, config.width}};
  return std::make_shared<Network>(spec != nullptr ? spec->architecture : kOnnx, weights,
                                   config.float32 ? Precisions() : FastPrecisions(), std::vector{input},
                                   std::move(outputs));
}

class Pretrained : public Extractor {
 public:
  Pretrained(NetworkConfig config, std::shared_ptr<const Network> network)
      : config_(std::move(config)), spec_(FindNetwork(config_.kind)), networks_{std::move(network)} {}

  ExtractorInfo info() const override {
    const bool pooled = spec_ != nullptr && config_.output == "pooled";
    return {.size = config_.size,
            .min_side = std::max(config_.width, config_.height),
            .slow = true,
            .token_width = pooled && spec_->patch_size > 0 ? spec_->width : 0,
            .cosines = pooled ? spec_->cosines : std::nullopt};
  }

  nlohmann::json Save(const std::string& /*prefix*/, ModelArrays& /*arrays*/) const override {
    return config_;
  }

  std::vector<std::string> Names(Progress& progress) const override {
    if (config_.output != "probabilities" || spec_ == nullptr || !spec_->class_names) return {};
    const auto labels =
        nlohmann::json::parse(InputFile(WeightsLocator::Obtain(*spec_->class_names, progress)).All())
            .at("id2label");
    std::vector<std::string> names;
    for (Index i = 0; i < config_.size; ++i) {
      const std::string label = labels.at(std::to_string(i));
      names.push_back(
          fmt::format("{} ({})", label.substr(0, label.find(',')), i));  // Two classes are "crane".
    }
    return names;
  }

  void Prepare(Progress& progress, bool tokens) override {
    if (const auto& ready = networks_[tokens ? 1 : 0]; ready && !ready->is_inherited()) return;
    const std::optional<Path> weights = spec_ != nullptr ? WeightsLocator::Obtain(spec_->weights, progress)
                                                         : WeightsLocator::Find(config_.sha256);
    if (!weights)
      throw InputError(
          "The model needs the network {} as it was when the model was learnt (SHA-256 {}). Give its path "
          "with --features.",
          Quote(config_.file), config_.sha256);
    const std::shared_ptr<const Network> network = Open(config_, *weights, tokens, progress);
    if (network->inputs()[0].shape !=
            std::vector<std::int64_t>{1, config_.channels, config_.height, config_.width} ||
        network->outputs()[0].size() != config_.size)
      throw InputError("The model does not fit its network {}. Learn it again.", weights->string());
    networks_[tokens ? 1 : 0] = network;
  }

  void Extract(const Image& image, std::span<float> row, TokenGrid* tokens) const override {
    const Network* const network = networks_[tokens != nullptr ? 1 : 0].get();
    Require(network != nullptr, "a network must be prepared before it describes");
    const ImageShape shape{config_.width, config_.height, config_.channels};
    Image normal = image.shape == shape ? image : Resample(image, shape);
    for (int channel = 0; channel < shape.channels; ++channel) {
      const float mean = config_.mean[channel];
      const float gain = 1 / config_.deviation[channel];
      for (float& value : normal.plane(channel)) value = (std::clamp(value, 0.0F, 1.0F) - mean) * gain;
    }
    std::vector outputs = {row};
    if (tokens != nullptr) {
      *tokens = {.rows = shape.height / spec_->patch_size, .cols = shape.width / spec_->patch_size};
      tokens->tokens = Matrix::Uninitialised(tokens->rows * tokens->cols, spec_->width);
      outputs.push_back(tokens->tokens.values());
    }
    network->Run({normal.pixels}, outputs);
    if (!std::ranges::all_of(row, [](float value) { return std::abs(value) < 1e15F; }))
      throw InputError("the network gives NaN or infinity for it; check --mean and --std");
  }

 private:
  NetworkConfig config_;
  const NetworkSpec* spec_;                     // Null for an ONNX file.
  std::shared_ptr<const Network> networks_[2];  // Without tokens, and with them.
};

std::array<float, 3> PerChannel(const std::vector<float>& given, std::array<float, 3> usual,
                                const char* option) {
  if (given.empty()) return usual;
  if (given.size() != 1 && given.size() != 3)
    throw InputError("{} takes one number, or three with commas between them.", option);
  return {given[0], given[given.size() / 2], given.back()};
}

// `usual` is for a network that leaves its input's size and normalisation open.
std::unique_ptr<Extractor> CreateOnnx(const Path& path, const NetworkOptions& options,
                                      const Preprocessing& usual, Progress& progress) {
  const std::string head = Lower(Trim(InputFile(path).Head(64)));
  const char* const found = head.empty()                                  ? "empty"
                            : head.starts_with("version https://git-lfs") ? "a Git LFS pointer"
                            : head.starts_with('<')                       ? "a web page"
                                                                          : nullptr;
  if (found != nullptr)
    throw InputError("{}: is {}, not a network. Download the file itself.", path.string(), found);
  const int side = options.input_size.value_or(usual.side);
  NetworkConfig config{.kind = std::string(kOnnx),
                       .file = EscapeBytes(path.filename().string()),
                       .width = side,
                       .height = side,
                       .mean = PerChannel(options.mean, usual.mean, "--mean"),
                       .deviation = PerChannel(options.deviation, usual.deviation, "--std"),
                       .float32 = true};
  std::shared_ptr<const Network> network = Open(config, path, /*tokens=*/false, progress);
  const std::vector<std::int64_t>& shape = network->inputs()[0].shape;
  if (options.input_size && (shape[3] != side || shape[2] != side))
    throw InputError("{}: takes only images of {} x {}. Leave out --input-size.", path.string(), shape[3],
                     shape[2]);
  std::tie(config.channels, config.height, config.width) =
      std::tuple(int(shape[1]), int(shape[2]), int(shape[3]));
  config.size = network->outputs()[0].size();
  if (const std::optional<float> white = network->white();
      white && options.mean.empty() && options.deviation.empty()) {
    config.mean.fill(0);
    config.deviation.fill(1 / *white);
  }
  config.sha256 = WeightsLocator::Remember(path);
  return std::make_unique<Pretrained>(std::move(config), std::move(network));
}

// The network and its output.
std::pair<std::string, std::string> SplitOutput(const std::string& name) {
  if (!name.ends_with(":patches") && !name.ends_with(":probabilities")) return {name, "pooled"};
  return {name.substr(0, name.rfind(':')), name.substr(name.rfind(':') + 1)};
}

}  // namespace

bool IsNetwork(const std::string& name) {
  const std::string base = SplitOutput(name).first;
  return Extension(name) == ".onnx" || FindNetwork(base) != nullptr || std::filesystem::is_directory(base);
}

std::unique_ptr<Extractor> CreateNetwork(ExtractorRequest& request) {
  const NetworkOptions& options = request.network;
  const auto [base, output] = SplitOutput(request.name);
  const NetworkSpec* const named = FindNetwork(base);
  if (named == nullptr) request.name = std::filesystem::absolute(request.name);
  if (Extension(request.name) == ".onnx") return CreateOnnx(base, options, {}, request.progress);

  const NetworkSpec& spec = named != nullptr ? *named : WeightsLocator::RememberFolder(base);
  const int side = options.input_size.value_or(spec.input.side);
  const Index grid = spec.patch_size > 0 ? side / spec.patch_size : 0;
  const Index size = output == "pooled"    ? spec.width
                     : output == "patches" ? spec.width * grid * grid
                                           : spec.classes;
  if (size == 0) throw InputError("--features: {} gives no {}.", spec.name, output);
  if (!options.mean.empty() || !options.deviation.empty())
    throw InputError("--mean and --std are for an ONNX file; {} has its own. Leave them out.", spec.name);
  if (spec.patch_size > 0 && side % spec.patch_size != 0)
    throw InputError("--input-size: {} needs a multiple of {}, such as {}.", spec.name, spec.patch_size,
                     RoundUp(side, spec.patch_size));
  return std::make_unique<Pretrained>(NetworkConfig{.kind = std::string(spec.name),
                                                    .output = output,
                                                    .sha256 = std::string(spec.weights.sha256),
                                                    .width = side,
                                                    .height = side,
                                                    .size = size,
                                                    .mean = spec.input.mean,
                                                    .deviation = spec.input.deviation,
                                                    .float32 = options.float32},
                                      nullptr);
}

std::unique_ptr<Extractor> CreateFaceNetwork(ExtractorRequest& request) {
  constexpr Preprocessing kArcFace{.side = 112, .mean = {0.5F, 0.5F, 0.5F}, .deviation = {0.5F, 0.5F, 0.5F}};
  if (Extension(request.name) != ".onnx") {
    request.network.input_size = request.network.input_size.value_or(kArcFace.side);
    return CreateNetwork(request);
  }
  request.name = std::filesystem::absolute(request.name);
  return CreateOnnx(request.name, request.network, kArcFace, request.progress);
}

std::unique_ptr<Extractor> LoadNetwork(const nlohmann::json& saved, const ModelArrays& /*arrays*/) {
  const std::string kind = saved.at("kind");
  if (kind != kOnnx && FindNetwork(kind) == nullptr)
    throw InputError("its features {} are unknown", Quote(kind));
  for (const char* const name : {"width", "height", "channels", "size"}) LoadCount(saved.at(name));
  auto config = saved.get<NetworkConfig>();
  if (config.size < 1 || std::min(config.width, config.height) < 1 ||
      std::max(config.width, config.height) > kLargestInput || (config.channels != 1 && config.channels != 3))
    throw InputError("its features {} are not valid", Quote(kind));
  return std::make_unique<Pretrained>(std::move(config), nullptr);
}

}  // namespace fewsight
