// DINOv2 (Oquab et al., 2023), from the weights as `transformers` names them.
#include <algorithm>
#include <cmath>
#include <openvino/op/add.hpp>
#include <openvino/op/concat.hpp>
#include <openvino/op/grid_sample.hpp>

#include "openvino_module/transformer.h"

namespace fewsight::openvino {
namespace {

namespace op = ov::op;

// PyTorch's bicubic kernel.
float Cubic(float x) {
  constexpr float kA = -0.75F;
  x = std::abs(x);
  return x <= 1 ? ((kA + 2) * x - (kA + 3)) * x * x + 1 : ((x - 5) * x + 8) * x * kA - 4 * kA;
}

// The position of each patch on a grid of `rows` x `cols`, interpolated from the grid that was trained.
Tensor PatchPositions(const Tensor& trained, std::int64_t rows, std::int64_t cols) {
  const auto width = static_cast<std::int64_t>(trained.shape[2]);
  const std::int64_t from = std::lround(std::sqrt(trained.shape[1] - 1));
  const auto source = [&](std::int64_t at, std::int64_t side) {
    return (static_cast<float>(at) + 0.5F) * static_cast<float>(from) / static_cast<float>(side) - 0.5F;
  };
  Tensor positions{{std::size_t(rows * cols), std::size_t(width)}, std::vector<float>(rows * cols * width)};
  for (std::int64_t patch = 0; patch < rows * cols; ++patch) {
    const float y = source(patch / cols, rows);
    const float x = source(patch % cols, cols);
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

// The same interpolation as the network runs, at `places`: for each patch its x and y, from -1 to 1.
Value PatchPositions(const Tensor& trained, const Value& places) {
  using Sample = op::v9::GridSample;
  const auto width = static_cast<std::int64_t>(trained.shape[2]);
  const std::int64_t from = std::lround(std::sqrt(trained.shape[1] - 1));
  const Value patches = Tokens(Reshape(trained.AsConstant(), {-1, width}), 1, 1 + from * from);
  const Value sampled =
      Op<Sample>(Reshape(Permute(patches, {1, 0}), {1, width, from, from}), Reshape(places, {1, 1, -1, 2}),
                 Sample::Attributes(false, Sample::InterpolationMode::BICUBIC, Sample::PaddingMode::BORDER));
  return Permute(Reshape(sampled, {width, -1}), {1, 0});
}

// The class token, then the patches. The input is an image; or a row of pixels for each patch, and their
// places. Their projection is a plain product, which is faster than a convolution of this shape.
Value Embed(const Transformer& net, const ov::ParameterVector& inputs) {
  const std::string projection = "embeddings.patch_embeddings.projection";
  const Tensor trained = net.weights["embeddings.position_embeddings"];
  Value pixels = inputs[0];
  Value positions;
  if (inputs.size() > 1) {
    positions = PatchPositions(trained, inputs[1]);
  } else {
    const auto patch = static_cast<std::int64_t>(net.weights[projection + ".weight"].shape[3]);
    const auto rows = static_cast<std::int64_t>(pixels.get_shape()[2]) / patch;
    const auto cols = static_cast<std::int64_t>(pixels.get_shape()[3]) / patch;
    pixels =
        Reshape(Permute(Reshape(pixels, {3, rows, patch, cols, patch}), {1, 3, 0, 2, 4}), {rows * cols, -1});
    positions = PatchPositions(trained, rows, cols).AsConstant();
  }
  const Value patches =
      Op<op::v1::Add>(net.Linear({pixels, LinearInput::Precision::kFloat}, projection), positions);
  Tensor first = net.weights["embeddings.cls_token"];
  first.shape = {1, first.values.size()};
  std::ranges::transform(first.values, trained.values, first.values.begin(), std::plus());
  return Op<op::v0::Concat>(ov::OutputVector{first.AsConstant(), patches}, 0);
}

}  // namespace

std::shared_ptr<ov::Model> BuildDinov2(const ov::Core& /*core*/, const FewsightRequest& request) {
  const Transformer net{.weights = Weights(request),
                        .names = {.prefix = "encoder.layer.",
                                  .attention_norm = "norm1",
                                  .query = "attention.attention.query",
                                  .key = "attention.attention.key",
                                  .value = "attention.attention.value",
                                  .attention_output = "attention.output.dense",
                                  .mlp_norm = "norm2",
                                  .mlp_hidden = "mlp.fc1",
                                  .mlp_output = "mlp.fc2",
                                  .attention_scale = "layer_scale1.lambda1",
                                  .mlp_scale = "layer_scale2.lambda1"},
                        .int8 = request.int8 != 0};
  ov::ParameterVector inputs;
  for (const FewsightTensor& input : std::span(request.inputs.items, request.inputs.count))
    inputs.push_back(Input(input));
  std::vector<Value> after = {Embed(net, inputs)};  // Each number of blocks.
  const int blocks = net.blocks();
  for (int block = 0; block < blocks; ++block)
    after.push_back(net.Block(after.back(), block, /*first_only=*/false));
  const auto patches_after = [&](int count) {
    return net.Norm(Tokens(after[count], 1, std::int64_t(after[0].get_shape()[0])), "layernorm");
  };

  // The pooled vector has its own last block, so that it is the same numbers with or without the patches.
  const auto pooled = [&] {
    return net.Norm(net.Block(after[blocks - 1], blocks - 1, /*first_only=*/true), "layernorm");
  };
  const auto patches = [&] { return patches_after(blocks); };
  const auto depths = [&] {  // The patches after each quarter of the blocks, side by side.
    ov::OutputVector quarters;
    for (int quarter = 1; quarter <= 4; ++quarter) quarters.push_back(patches_after(quarter * blocks / 4));
    return Op<op::v0::Concat>(quarters, 1);
  };
  return std::make_shared<ov::Model>(
      Outputs(request, {{"pooled", pooled}, {"patches", patches}, {"depths", depths}}), inputs);
}

}  // namespace fewsight::openvino
