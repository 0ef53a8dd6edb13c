#include "fewsight/nn/runtime.h"

#include <algorithm>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/base/os/fork.h"
#include "fewsight/base/os/process.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/safetensors.h"
#include "fewsight/nn/runtime_abi.h"

namespace fewsight {
namespace {

const FewsightModule& Module() try {
  static const FewsightModule* const module = reinterpret_cast<decltype(&fewsight_module)>(
      LoadSymbol("libfewsight_openvino.so", "fewsight_module"))();
  return *module;
} catch (const Error& error) {
  throw SystemError(
      "The runtime for networks could not be loaded: {}. Install fewsight again, or use --features builtin.",
      error.what());
}

// OpenVINO's messages start with the places in its own source that passed them on.
std::string LastLine(std::string_view text) {
  text = Trim(text);
  return EscapeBytes(text.substr(text.rfind('\n') + 1));
}

}  // namespace

Precisions FastPrecisions() {
#if defined(__x86_64__)
  // Either makes OpenVINO act as on an older CPU.
  if (Variable("ONEDNN_MAX_CPU_ISA") || Variable("DNNL_MAX_CPU_ISA")) return {};
  return {.bf16 = __builtin_cpu_supports("avx512bf16") != 0,
          .int8 = __builtin_cpu_supports("avx512vnni") != 0 || __builtin_cpu_supports("avxvnni") != 0};
#else
  return {};
#endif
}

Index TensorSpec::size() const {
  return std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Network::Network(std::string_view architecture, const Path& weights, Precisions precisions,
                 std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)), fork_depth_(ForkDepth()) {
  const FewsightModule& module = Module();
  const bool onnx = architecture == kOnnx;
  const std::vector<NamedTensor> tensors = onnx ? std::vector<NamedTensor>() : ReadSafetensors(weights);
  std::vector<FewsightTensor> views;
  for (const NamedTensor& tensor : tensors)
    views.push_back({tensor.name.c_str(), tensor.values.data(), tensor.shape.data(), tensor.shape.size()});
  std::vector<TensorSpec*> ends;
  for (std::vector<TensorSpec>* const side : {&inputs_, &outputs_}) {
    for (TensorSpec& end : *side)
      views.push_back({ends.emplace_back(&end)->name.c_str(), nullptr, end.shape.data(), end.shape.size()});
  }
  const std::string name(architecture);
  const FewsightRequest request = {
      .architecture = name.c_str(),
      .path = weights.c_str(),
      .weights = {views.data(), tensors.size()},
      .inputs = {views.data() + tensors.size(), inputs_.size()},
      .outputs = {views.data() + tensors.size() + inputs_.size(), outputs_.size()},
      .bf16 = precisions.bf16 ? 1 : 0,
      .int8 = precisions.int8 ? 1 : 0,
      .threads = ThreadCount()};

  char error[kFewsightErrorBytes];
  void* const handle = module.open(&request, error);
  if (handle == nullptr && onnx)
    throw InputError(
        "{}: is not an ONNX network that can describe images: {}. Export it again, with one image as its "
        "input.",
        weights.string(), LastLine(error));
  if (handle == nullptr)
    throw SystemError("OpenVINO could not prepare the network: {}. Use --features builtin.", LastLine(error));
  // Closing waits for OpenVINO's threads, which a forked child lacks.
  handle_ = {handle, [close = module.close, depth = fork_depth_](void* network) {
               if (ForkDepth() == depth) close(network);
             }};
  if (const float white = module.white(handle); white > 0) white_ = white;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const FewsightTensor end = module.shape(handle, i);
    ends[i]->shape.assign(end.shape, end.shape + end.rank);
  }
}

bool Network::is_inherited() const { return ForkDepth() != fork_depth_; }

void Network::Run(const std::vector<std::span<const float>>& inputs,
                  const std::vector<std::span<float>>& outputs) const {
  Require(!is_inherited(), "a network must be prepared again after a fork");
  const auto addresses = [](const auto& tensors, const std::vector<TensorSpec>& specs) {
    Require(std::ranges::equal(tensors, specs, {}, std::ranges::ssize, &TensorSpec::size),
            "a network needs tensors of its own sizes");
    std::vector<decltype(tensors[0].data())> all;
    for (const auto& tensor : tensors) all.push_back(tensor.data());
    return all;
  };
  char error[kFewsightErrorBytes];
  if (Module().run(handle_.get(), addresses(inputs, inputs_).data(), addresses(outputs, outputs_).data(),
                   error) == 0)
    throw SystemError("The network failed: {}", LastLine(error));
}

}  // namespace fewsight
