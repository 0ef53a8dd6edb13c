#include "fewsight/nn/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <vector>

#include "fewsight/base/error.h"
#include "fewsight/base/os/environment.h"
#include "fewsight/base/parallel.h"
#include "fewsight/base/text.h"
#include "fewsight/formats/safetensors.h"

namespace fewsight {
namespace {

// Of the program or the shared library that holds this code.
Path OwnFolder() {
  Dl_info info;
  link_map* holder = nullptr;
  dladdr1(reinterpret_cast<void*>(&OwnFolder), &info, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  return std::filesystem::canonical(holder->l_name[0] != 0 ? holder->l_name : "/proc/self/exe").parent_path();
}

const FewsightModule& Module() {
  static const FewsightModule* const module = [] {
    const Path beside = OwnFolder() / "libfewsight_openvino.so";
    const Path path = std::filesystem::exists(beside) ? beside : OwnFolder() / "../lib" / beside.filename();
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = library == nullptr ? nullptr : dlsym(library, "fewsight_module");
    if (entry == nullptr) {
      throw SystemError(
          "The runtime for networks could not be loaded: {}. Install fewsight again, or use --features "
          "builtin.",
          dlerror());
    }
    return reinterpret_cast<decltype(&fewsight_module)>(entry)();
  }();
  return *module;
}

// OpenVINO's messages start with the places in its own source that passed them on.
std::string LastLine(std::string_view text) {
  text = Trim(text);
  return EscapeBytes(text.substr(text.rfind('\n') + 1));
}

}  // namespace

CpuPrecisions FastPrecisions() {
#if defined(__x86_64__)
  if (Variable("ONEDNN_MAX_CPU_ISA")) return {};  // It makes OpenVINO act as on an older CPU.
  return {.bf16 = __builtin_cpu_supports("avx512bf16") != 0,
          .int8 = __builtin_cpu_supports("avx512vnni") != 0 || __builtin_cpu_supports("avxvnni") != 0};
#else
  return {};
#endif
}

Network::Network(const Path& weights, FewsightNetworkSpec spec) {
  const FewsightModule& module = Module();
  const bool onnx = spec.architecture == kFewsightOnnx;
  const std::vector<NamedTensor> tensors = onnx ? std::vector<NamedTensor>() : ReadSafetensors(weights);
  std::vector<FewsightTensor> views;
  for (const NamedTensor& tensor : tensors)
    views.push_back({tensor.name.c_str(), tensor.values.data(), tensor.shape.data(), tensor.shape.size()});
  spec.tensors = views.data();
  spec.tensor_count = views.size();
  spec.onnx_path = weights.c_str();
  spec.threads = ThreadCount();

  char error[kFewsightErrorBytes];
  void* const handle = module.open(&spec, &info_, error);
  if (handle == nullptr && onnx) {
    throw InputError(
        "{}: is not an ONNX network that can describe images: {}. Export it again, with one image as its "
        "input.",
        weights.string(), LastLine(error));
  }
  if (handle == nullptr)
    throw SystemError("OpenVINO could not prepare the network: {}. Use --features builtin.", LastLine(error));
  handle_ = {handle, module.close};
}

void Network::Run(const Image& image, std::span<float> out) const {
  Require(image.shape == input() && std::ssize(out) == size(),
          "a network needs an image and a row of its own sizes");
  char error[kFewsightErrorBytes];
  if (Module().run(handle_.get(), image.pixels.data(), out.data(), error) == 0)
    throw SystemError("The network failed: {}", LastLine(error));
}

}  // namespace fewsight
