// ResNet v1.5 with bottlenecks (He et al., 2016), from the weights as `transformers` names them.
#include <cmath>
#include <openvino/op/add.hpp>
#include <openvino/op/convolution.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/max_pool.hpp>
#include <openvino/op/reduce_mean.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/op/softmax.hpp>

#include "openvino_module/graphs.h"

namespace fewsight::openvino {
namespace {

namespace op = ov::op;

// With its batch norm folded in.
Value Convolve(const Weights& weights, const Value& x, const std::string& name, std::size_t stride) {
  Tensor kernel = weights[name + ".convolution.weight"];
  Tensor gain = weights[name + ".normalization.weight"];
  Tensor bias = weights[name + ".normalization.bias"];
  const Tensor mean = weights[name + ".normalization.running_mean"];
  const Tensor variance = weights[name + ".normalization.running_var"];
  for (std::size_t c = 0; c < gain.values.size(); ++c) {
    gain.values[c] /= std::sqrt(variance.values[c] + 1e-5F);
    bias.values[c] -= gain.values[c] * mean.values[c];
  }
  kernel.ScaleRows(gain.values);
  bias.shape = {1, bias.values.size(), 1, 1};
  const ov::CoordinateDiff margin(2, static_cast<std::ptrdiff_t>(kernel.shape[2] / 2));
  return Op<op::v1::Add>(Op<op::v1::Convolution>(x, kernel.AsConstant(), ov::Strides(2, stride), margin,
                                                 margin, ov::Strides(2, 1)),
                         bias.AsConstant());
}

Value Bottleneck(const Weights& weights, const Value& x, const std::string& name, std::size_t stride) {
  Value y = Op<op::v0::Relu>(Convolve(weights, x, name + ".layer.0", 1));
  y = Op<op::v0::Relu>(Convolve(weights, y, name + ".layer.1", stride));
  const Value shortcut = weights.Has(name + ".shortcut.convolution.weight")
                             ? Convolve(weights, x, name + ".shortcut", stride)
                             : x;
  return Op<op::v0::Relu>(Op<op::v1::Add>(Convolve(weights, y, name + ".layer.2", 1), shortcut));
}

}  // namespace

std::shared_ptr<ov::Model> BuildResnet(const ov::Core& /*core*/, const FewsightRequest& request) {
  const Weights weights(request);
  const auto image = Input(request.inputs.items[0]);
  Value x = Op<op::v0::Relu>(Convolve(weights, image, "resnet.embedder.embedder", 2));
  x = Op<op::v1::MaxPool>(x, ov::Strides{2, 2}, ov::Shape{1, 1}, ov::Shape{1, 1}, ov::Shape{3, 3});
  for (int stage = 0; stage < 4; ++stage) {
    for (int layer = 0;; ++layer) {
      const std::string name =
          "resnet.encoder.stages." + std::to_string(stage) + ".layers." + std::to_string(layer);
      if (!weights.Has(name + ".layer.0.convolution.weight")) break;
      x = Bottleneck(weights, x, name, stage > 0 && layer == 0 ? 2 : 1);
    }
  }
  x = Op<op::v1::ReduceMean>(x, Integers({2, 3}), false);
  const auto probabilities = [&] {
    const Value logits = Op<op::v0::MatMul>(x, weights["classifier.1.weight"].AsConstant(), false, true);
    return Op<op::v8::Softmax>(Op<op::v1::Add>(logits, weights["classifier.1.bias"].AsConstant()), -1);
  };
  return std::make_shared<ov::Model>(
      Outputs(request, {{"pooled", [&] { return x; }}, {"probabilities", probabilities}}),
      ov::ParameterVector{image});
}

}  // namespace fewsight::openvino
