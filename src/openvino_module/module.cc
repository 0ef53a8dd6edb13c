#include "fewsight/nn/runtime_abi.h"

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "openvino_module/graphs.h"

namespace fewsight::openvino {
namespace {

// Each caller borrows a request, which computes on that caller's thread.
struct Network {
  ov::CompiledModel model;
  std::mutex mutex;
  std::vector<ov::InferRequest> idle;

  ov::InferRequest Borrow() {
    const std::lock_guard lock(mutex);
    if (idle.empty()) return model.create_infer_request();
    ov::InferRequest request = std::move(idle.back());
    idle.pop_back();
    return request;
  }
};

void Report(const std::exception& exception, char* error) {
  std::snprintf(error, kFewsightErrorBytes, "%s", exception.what());
}

void* Open(const FewsightNetworkSpec* spec, FewsightNetworkInfo* info, char* error) {
  try {
    ov::Core core;
    const std::shared_ptr<ov::Model> graph = spec->architecture == kFewsightDinov2   ? BuildDinov2(*spec)
                                             : spec->architecture == kFewsightResnet ? BuildResnet(*spec)
                                                                                     : ReadOnnx(core, *spec);
    auto network = std::make_unique<Network>();
    network->model = core.compile_model(
        graph, "CPU", ov::hint::inference_precision(spec->bf16 != 0 ? ov::element::bf16 : ov::element::f32),
        ov::num_streams(spec->threads), ov::inference_num_threads(spec->threads),
        ov::hint::enable_cpu_pinning(false), ov::hint::enable_hyper_threading(true));
    const ov::Shape input = graph->input().get_shape();
    *info = {static_cast<int>(input[3]), static_cast<int>(input[2]), static_cast<int>(input[1]),
             static_cast<std::int64_t>(ov::shape_size(graph->output().get_shape()))};
    return network.release();
  } catch (const std::exception& exception) {
    Report(exception, error);
    return nullptr;
  }
}

int Run(void* handle, const float* planes, float* out, char* error) {
  try {
    auto& network = *static_cast<Network*>(handle);
    ov::InferRequest request = network.Borrow();
    ov::Tensor input = request.get_input_tensor();
    std::copy_n(planes, input.get_size(), input.data<float>());
    request.infer();
    const ov::Tensor output = request.get_output_tensor();
    std::copy_n(output.data<const float>(), output.get_size(), out);
    const std::lock_guard lock(network.mutex);
    network.idle.push_back(std::move(request));
    return 1;
  } catch (const std::exception& exception) {
    Report(exception, error);
    return 0;
  }
}

void Close(void* handle) { delete static_cast<Network*>(handle); }

constexpr FewsightModule kModule = {Open, Run, Close};

}  // namespace
}  // namespace fewsight::openvino

const FewsightModule* fewsight_module() { return &fewsight::openvino::kModule; }
