// The graph of each architecture. Its inputs and outputs are those of the request, in that order.
#pragma once

#include <map>
#include <memory>
#include <openvino/core/model.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/runtime/core.hpp>
#include <span>
#include <string>
#include <vector>

#include "fewsight/nn/runtime_abi.h"

namespace fewsight::openvino {

using Value = ov::Output<ov::Node>;

template <class Operation, class... Arguments>
Value Op(Arguments&&... arguments) {
  return std::make_shared<Operation>(std::forward<Arguments>(arguments)...);
}

inline Value Integers(const std::vector<std::int64_t>& values) {
  return ov::op::v0::Constant::create(ov::element::i64, {values.size()}, values);
}

struct Tensor {
  ov::Shape shape;
  std::vector<float> values;

  Value AsConstant() const { return ov::op::v0::Constant::create(ov::element::f32, shape, values); }

  // Along the first axis.
  void ScaleRows(std::span<const float> factors) {
    const std::size_t width = values.size() / factors.size();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / width];
  }
};

class Weights {
 public:
  explicit Weights(const FewsightRequest& request) {
    for (const FewsightTensor& tensor : std::span(request.weights.items, request.weights.count))
      by_name_[tensor.name] = &tensor;
  }

  bool Has(const std::string& name) const { return by_name_.contains(name); }

  Tensor operator[](const std::string& name) const {
    const FewsightTensor& tensor = *by_name_.at(name);
    const ov::Shape shape(tensor.shape, tensor.shape + tensor.rank);
    return {shape, {tensor.values, tensor.values + ov::shape_size(shape)}};
  }

 private:
  std::map<std::string, const FewsightTensor*> by_name_;
};

inline std::shared_ptr<ov::op::v0::Parameter> Input(const FewsightTensor& tensor) {
  return std::make_shared<ov::op::v0::Parameter>(ov::element::f32,
                                                 ov::Shape(tensor.shape, tensor.shape + tensor.rank));
}

// Calls the maker of each output that is asked for, by its name.
inline ov::OutputVector Outputs(const FewsightRequest& request,
                                const std::map<std::string, std::function<Value()>>& makers) {
  ov::OutputVector outputs;
  for (const FewsightTensor& output : std::span(request.outputs.items, request.outputs.count))
    outputs.push_back(makers.at(output.name)());
  return outputs;
}

// These take 1 x channels x height x width. DINOv2 also takes loose patches, with their places.
std::shared_ptr<ov::Model> BuildDinov2(const ov::Core& core, const FewsightRequest& request);
std::shared_ptr<ov::Model> BuildResnet(const ov::Core& core, const FewsightRequest& request);
std::shared_ptr<ov::Model> ReadOnnx(const ov::Core& core, const FewsightRequest& request);

// The key under which a graph's runtime information may hold FewsightModule::white.
inline constexpr char kWhite[] = "fewsight_white";

}  // namespace fewsight::openvino
