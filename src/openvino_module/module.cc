#include "fewsight/nn/runtime_abi.h"

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "openvino_module/graphs.h"

namespace fewsight::openvino {
namespace {

constexpr std::pair<std::string_view, decltype(&ReadOnnx)> kArchitectures[] = {
    {"dinov2", BuildDinov2}, {"resnet", BuildResnet}, {"onnx", ReadOnnx}};

// Each caller borrows a request, which computes on that caller's thread.
struct Network {
  ov::CompiledModel model;
  std::vector<std::vector<std::int64_t>> shapes;  // Of the inputs, then the outputs.
  float white = 0;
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

void* Open(const FewsightRequest* request, char* error) {
  try {
    ov::Core core;
    const auto* const found =
        std::ranges::find(kArchitectures, request->architecture, [](const auto& row) { return row.first; });
    if (found == std::end(kArchitectures)) throw std::runtime_error("its architecture is unknown");
    const std::shared_ptr<ov::Model> graph = found->second(core, *request);
    auto network = std::make_unique<Network>();
    if (graph->has_rt_info(kWhite)) network->white = graph->get_rt_info<float>(kWhite);
    network->model = core.compile_model(
        graph, "CPU",
        ov::hint::inference_precision(request->bf16 != 0 ? ov::element::bf16 : ov::element::f32),
        ov::num_streams(request->threads), ov::inference_num_threads(request->threads),
        ov::hint::enable_cpu_pinning(false), ov::hint::enable_hyper_threading(true));
    for (const ov::OutputVector& side : {graph->inputs(), graph->outputs()}) {
      for (const Value& end : side)
        network->shapes.emplace_back(end.get_shape().begin(), end.get_shape().end());
    }
    return network.release();
  } catch (const std::exception& exception) {
    Report(exception, error);
    return nullptr;
  }
}

FewsightTensor Shape(void* handle, std::size_t tensor) {
  const std::vector<std::int64_t>& shape = static_cast<Network*>(handle)->shapes[tensor];
  return {.shape = shape.data(), .rank = shape.size()};
}

int Run(void* handle, const float* const* inputs, float* const* outputs, char* error) {
  try {
    auto& network = *static_cast<Network*>(handle);
    ov::InferRequest request = network.Borrow();
    for (std::size_t i = 0; i < network.model.inputs().size(); ++i) {
      ov::Tensor input = request.get_input_tensor(i);
      std::copy_n(inputs[i], input.get_size(), input.data<float>());
    }
    request.infer();
    for (std::size_t i = 0; i < network.model.outputs().size(); ++i) {
      const ov::Tensor output = request.get_output_tensor(i);
      std::copy_n(output.data<const float>(), output.get_size(), outputs[i]);
    }
    const std::lock_guard lock(network.mutex);
    network.idle.push_back(std::move(request));
    return 1;
  } catch (const std::exception& exception) {
    Report(exception, error);
    return 0;
  }
}

void Close(void* handle) { delete static_cast<Network*>(handle); }

float White(void* handle) { return static_cast<Network*>(handle)->white; }

constexpr FewsightModule kModule = {Open, Shape, Run, Close, White};

}  // namespace
}  // namespace fewsight::openvino

const FewsightModule* fewsight_module() { return &fewsight::openvino::kModule; }
