#include "openvino_module/transformer.h"

#include <cmath>
#include <openvino/op/add.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/slice.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/transpose.hpp>

namespace fewsight::openvino {

namespace op = ov::op;

Value Reshape(const Value& x, const std::vector<std::int64_t>& shape) {
  return Op<op::v1::Reshape>(x, Integers(shape), true);
}
Value Permute(const Value& x, const std::vector<std::int64_t>& order) {
  return Op<op::v1::Transpose>(x, Integers(order));
}

Value Tokens(const Value& x, std::int64_t begin, std::int64_t end) {
  return Op<op::v8::Slice>(x, Integers({begin}), Integers({end}), Integers({1}), Integers({0}));
}

int Transformer::blocks() const {
  int count = 0;
  while (weights.Has(names.prefix + std::to_string(count) + "." + names.attention_norm + ".weight")) ++count;
  return count;
}

Value Transformer::Block(const Value& x, int block, bool first_only) const {
  using Precision = LinearInput::Precision;
  const std::string prefix = names.prefix + std::to_string(block) + ".";
  const auto width = static_cast<std::int64_t>(x.get_shape()[1]);
  const auto input = [&](const Value& from, Precision precision = Precision::kInt8) {
    return LinearInput(from, int8 ? precision : Precision::kFloat);
  };
  const auto heads = [&](const LinearInput& from, const std::string& role,
                         const std::vector<float>& scale = {}) {
    return Permute(Reshape(Linear(from, prefix + role, scale), {1, -1, width / kHeadWidth, kHeadWidth}),
                   {0, 2, 1, 3});
  };
  const auto layer_scale = [&](const std::string& name) {
    return name.empty() ? std::vector<float>() : weights[prefix + name].values;
  };

  const Value normal = Norm(x, prefix + names.attention_norm);
  const LinearInput all = input(normal);
  const Value queries =
      heads(first_only ? input(Tokens(normal, 0, 1)) : all, names.query, {1 / std::sqrt(float{kHeadWidth})});
  const Value attention =
      Op<op::v8::Softmax>(Op<op::v0::MatMul>(queries, heads(all, names.key), false, true), -1);
  const Value mixed =
      Reshape(Permute(Op<op::v0::MatMul>(attention, heads(all, names.value)), {0, 2, 1, 3}), {-1, width});
  const Value sum = Op<op::v1::Add>(
      Linear(input(mixed), prefix + names.attention_output, layer_scale(names.attention_scale)),
      first_only ? Tokens(x, 0, 1) : x);

  const Value hidden =
      Op<op::v7::Gelu>(Linear(input(Norm(sum, prefix + names.mlp_norm)), prefix + names.mlp_hidden));
  return Op<op::v1::Add>(Linear(input(hidden, Precision::kInt8AfterGelu), prefix + names.mlp_output,
                                layer_scale(names.mlp_scale)),
                         sum);
}

Value Transformer::Norm(const Value& x, const std::string& name) const {
  const Value normal = Op<op::v6::MVN>(x, Integers({1}), true, 1e-6F, op::MVNEpsMode::INSIDE_SQRT);
  return Op<op::v1::Add>(Op<op::v1::Multiply>(normal, weights[name + ".weight"].AsConstant()),
                         weights[name + ".bias"].AsConstant());
}

Value Transformer::Linear(const LinearInput& x, const std::string& name,
                          const std::vector<float>& scale) const {
  Tensor weight = weights[name + ".weight"];
  Tensor bias = weights[name + ".bias"];
  weight.shape = {bias.values.size(), weight.values.size() / bias.values.size()};
  if (!scale.empty()) {
    weight.ScaleRows(scale);
    bias.ScaleRows(scale);
  }
  return x.Apply(weight, bias);
}

}  // namespace fewsight::openvino
