// DINOv2 (Oquab et al., 2023), from the weights as `transformers` names them.
#include <algorithm>
#include <cmath>
#include <openvino/op/add.hpp>
#include <openvino/op/concat.hpp>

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

// The class token, then the patches. Their projection is a plain product, which is faster than a convolution
// of this shape.
Value Embed(const Transformer& net, const Value& image) {
  const std::string projection = "embeddings.patch_embeddings.projection";
  const auto patch = static_cast<std::int64_t>(net.weights[projection + ".weight"].shape[3]);
  const auto rows = static_cast<std::int64_t>(image.get_shape()[2]) / patch;
  const auto cols = static_cast<std::int64_t>(image.get_shape()[3]) / patch;
  const Value cut = Permute(Reshape(image, {3, rows, patch, cols, patch}), {1, 3, 0, 2, 4});
  const Tensor trained = net.weights["embeddings.position_embeddings"];
  const Value patches = Op<op::v1::Add>(
      net.Linear({Reshape(cut, {rows * cols, -1}), LinearInput::Precision::kFloat}, projection),
      PatchPositions(trained, rows, cols).AsConstant());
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
  const auto image = Input(request.inputs.items[0]);
  Value x = Embed(net, image);
  const int last = net.blocks() - 1;
  for (int block = 0; block < last; ++block) x = net.Block(x, block, /*first_only=*/false);

  // The pooled vector has its own last block, so that it is the same numbers with or without the patches.
  const auto pooled = [&] { return net.Norm(net.Block(x, last, /*first_only=*/true), "layernorm"); };
  const auto patches = [&] {
    return net.Norm(Tokens(net.Block(x, last, /*first_only=*/false), 1, std::int64_t(x.get_shape()[0])),
                    "layernorm");
  };
  return std::make_shared<ov::Model>(Outputs(request, {{"pooled", pooled}, {"patches", patches}}),
                                     ov::ParameterVector{image});
}

}  // namespace fewsight::openvino
