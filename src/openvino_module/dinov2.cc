// DINOv2 (Oquab et al., 2023), from the weights as `transformers` names them.
#include <algorithm>
#include <cmath>
#include <openvino/op/add.hpp>
#include <openvino/op/concat.hpp>
#include <openvino/op/gelu.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/multiply.hpp>
#include <openvino/op/mvn.hpp>
#include <openvino/op/reshape.hpp>
#include <openvino/op/slice.hpp>
#include <openvino/op/softmax.hpp>
#include <openvino/op/transpose.hpp>

#include "openvino_module/linear.h"

namespace fewsight::openvino {
namespace {

namespace op = ov::op;
using Precision = LinearInput::Precision;

constexpr std::int64_t kPatch = 14;
constexpr std::int64_t kHeads = 6;
constexpr std::int64_t kHead = 64;

// PyTorch's bicubic kernel.
float Cubic(float x) {
  constexpr float kA = -0.75F;
  x = std::abs(x);
  return x <= 1 ? ((kA + 2) * x - (kA + 3)) * x * x + 1 : ((x - 5) * x + 8) * x * kA - 4 * kA;
}

// The position of each patch on a grid of `side` x `side`, interpolated from the grid that was trained.
Tensor PatchPositions(const Tensor& trained, std::int64_t side) {
  const auto width = static_cast<std::int64_t>(trained.shape[2]);
  const std::int64_t from = std::lround(std::sqrt(trained.shape[1] - 1));
  const auto source = [&](std::int64_t at) {
    return (static_cast<float>(at) + 0.5F) * static_cast<float>(from) / static_cast<float>(side) - 0.5F;
  };
  Tensor positions{{std::size_t(side * side), std::size_t(width)}, std::vector<float>(side * side * width)};
  for (std::int64_t patch = 0; patch < side * side; ++patch) {
    const float y = source(patch / side);
    const float x = source(patch % side);
    for (std::int64_t tap = 0; tap < 16; ++tap) {
      const std::int64_t row = static_cast<std::int64_t>(std::floor(y)) - 1 + tap / 4;
      const std::int64_t col = static_cast<std::int64_t>(std::floor(x)) - 1 + tap % 4;
      const float weight = Cubic(y - static_cast<float>(row)) * Cubic(x - static_cast<float>(col));
      const std::int64_t token =
          1 + std::clamp<std::int64_t>(row, 0, from - 1) * from + std::clamp<std::int64_t>(col, 0, from - 1);
      for (std::int64_t j = 0; j < width; ++j)
        positions.values[patch * width + j] += weight * trained.values[token * width + j];
    }
  }
  return positions;
}

Value Reshape(const Value& x, const std::vector<std::int64_t>& shape) {
  return Op<op::v1::Reshape>(x, Integers(shape), true);
}
Value Permute(const Value& x, const std::vector<std::int64_t>& order) {
  return Op<op::v1::Transpose>(x, Integers(order));
}

Value Tokens(const Value& x, std::int64_t begin, std::int64_t end) {
  return Op<op::v8::Slice>(x, Integers({begin}), Integers({end}), Integers({1}), Integers({0}));
}

// Tokens are the rows of a matrix: with an axis for the batch, OpenVINO reorders them between operations.
class Builder {
 public:
  explicit Builder(const FewsightNetworkSpec& spec) : weights_(spec), int8_(spec.int8 != 0) {}

  bool HasLayer(int layer) const { return weights_.Has(Prefix(layer) + "norm1.weight"); }

  // The patches' projection is a plain product, which is faster than a convolution of this shape.
  Value Embed(const Value& image, std::int64_t side) const {
    const Value cut = Permute(Reshape(image, {3, side, kPatch, side, kPatch}), {1, 3, 0, 2, 4});
    const Tensor trained = weights_["embeddings.position_embeddings"];
    const Value patches = Op<op::v1::Add>(Linear({Reshape(cut, {side * side, -1}), Precision::kFloat},
                                                 "embeddings.patch_embeddings.projection"),
                                          PatchPositions(trained, side).AsConstant());
    Tensor first = weights_["embeddings.cls_token"];
    first.shape = {1, first.values.size()};
    std::ranges::transform(first.values, trained.values, first.values.begin(), std::plus());
    return Op<op::v0::Concat>(ov::OutputVector{first.AsConstant(), patches}, 0);
  }

  // If `first_only`, the other tokens are only looked at, which saves most of the layer's work.
  Value Layer(const Value& x, int layer, bool first_only) const {
    const std::string prefix = Prefix(layer);
    const auto input = [&](const Value& from, Precision precision = Precision::kInt8) {
      return LinearInput(from, int8_ ? precision : Precision::kFloat);
    };
    const auto heads = [&](const LinearInput& from, const char* role, const std::vector<float>& scale = {}) {
      return Permute(
          Reshape(Linear(from, prefix + "attention.attention." + role, scale), {1, -1, kHeads, kHead}),
          {0, 2, 1, 3});
    };
    const Value normal = Norm(x, prefix + "norm1");
    const LinearInput all = input(normal);
    const Value queries =
        heads(first_only ? input(Tokens(normal, 0, 1)) : all, "query", {1 / std::sqrt(float{kHead})});
    const Value attention =
        Op<op::v8::Softmax>(Op<op::v0::MatMul>(queries, heads(all, "key"), false, true), -1);
    const Value mixed = Reshape(Permute(Op<op::v0::MatMul>(attention, heads(all, "value")), {0, 2, 1, 3}),
                                {-1, kHeads * kHead});
    const Value sum = Op<op::v1::Add>(Linear(input(mixed), prefix + "attention.output.dense",
                                             weights_[prefix + "layer_scale1.lambda1"].values),
                                      first_only ? Tokens(x, 0, 1) : x);
    const Value hidden = Op<op::v7::Gelu>(Linear(input(Norm(sum, prefix + "norm2")), prefix + "mlp.fc1"));
    return Op<op::v1::Add>(Linear(input(hidden, Precision::kInt8AfterGelu), prefix + "mlp.fc2",
                                  weights_[prefix + "layer_scale2.lambda1"].values),
                           sum);
  }

  Value Norm(const Value& x, const std::string& name) const {
    const Value normal = Op<op::v6::MVN>(x, Integers({1}), true, 1e-6F, op::MVNEpsMode::INSIDE_SQRT);
    return Op<op::v1::Add>(Op<op::v1::Multiply>(normal, weights_[name + ".weight"].AsConstant()),
                           weights_[name + ".bias"].AsConstant());
  }

 private:
  static std::string Prefix(int layer) { return "encoder.layer." + std::to_string(layer) + "."; }

  // `scale`, one factor or one for each output, is folded into the weights.
  Value Linear(const LinearInput& x, const std::string& name, const std::vector<float>& scale = {}) const {
    Tensor weight = weights_[name + ".weight"];
    Tensor bias = weights_[name + ".bias"];
    weight.shape = {bias.values.size(), weight.values.size() / bias.values.size()};
    if (!scale.empty()) {
      weight.ScaleRows(scale);
      bias.ScaleRows(scale);
    }
    return x.Apply(weight, bias);
  }

  Weights weights_;
  bool int8_;
};

}  // namespace

std::shared_ptr<ov::Model> BuildDinov2(const FewsightNetworkSpec& spec) {
  const auto pixels = static_cast<std::size_t>(spec.side);
  const auto image = std::make_shared<op::v0::Parameter>(ov::element::f32, ov::Shape{1, 3, pixels, pixels});
  const std::int64_t side = spec.side / kPatch;
  const Builder builder(spec);
  Value x = builder.Embed(image, side);
  int last = 0;
  for (; builder.HasLayer(last + 1); ++last) x = builder.Layer(x, last, /*first_only=*/false);
  // The pooled vector has its own last layer, so that it is the same numbers with or without the patches.
  ov::OutputVector tokens;
  if (spec.output != kFewsightPatches)
    tokens.push_back(builder.Norm(builder.Layer(x, last, /*first_only=*/true), "layernorm"));
  if (spec.output != kFewsightPooled)
    tokens.push_back(
        builder.Norm(Tokens(builder.Layer(x, last, /*first_only=*/false), 1, 1 + side * side), "layernorm"));
  x = tokens.size() == 1 ? tokens[0] : Op<op::v0::Concat>(tokens, 0);
  return std::make_shared<ov::Model>(ov::OutputVector{x}, ov::ParameterVector{image});
}

}  // namespace fewsight::openvino
