#include "fewsight/detect/dense/backbone.h"

#include <fmt/core.h>

#include <cstring>

#include "fewsight/formats/digest.h"
#include "fewsight/math/kernels.h"
#include "fewsight/nn/weights_locator.h"

namespace fewsight {
namespace {

template <class T>
std::string_view Bytes(const BasicMatrix<T>& matrix) {
  return {reinterpret_cast<const char*>(matrix.data()), matrix.values().size_bytes()};
}

// Channel by channel and row by row, as the network takes it.
void CopyPatch(const Planes& picture, Index row, Index col, const NetworkSpec& spec, std::span<float> out) {
  const Index side = spec.patch_size;
  float* to = out.data();
  for (int channel = 0; channel < 3; ++channel) {
    const float mean = 255 * spec.input.mean[channel];
    const float deviation = 255 * spec.input.deviation[channel];
    for (Index y = row * side; y < (row + 1) * side; ++y) {
      for (const float value : picture[channel].row(y).subspan(col * side, side))
        *to++ = (value - mean) / deviation;
    }
  }
}

}  // namespace

void TileFeatures::GetToken(Index patch, std::span<float> out) const {
  const Index width = tokens.cols() / kDepths;
  Widen(tokens.row(patch), out);
  for (Index depth = 0; depth < kDepths; ++depth) {
    const float step = steps(patch, depth);
    for (float& value : out.subspan(depth * width, width)) value *= step;
  }
}

void TokenCache::Put(const std::string& key, std::string value) {
  if (room_.fetch_sub(std::ssize(value)) >= std::ssize(value)) cache_.Put(key, std::move(value));
}

void Backbone::Prepare(int side, Progress& progress) {
  const std::lock_guard lock(preparing_);
  if (const auto ready = networks_.find(side); ready != networks_.end() && !ready->second.is_inherited())
    return;
  const Path weights = WeightsLocator::Obtain(spec_.weights, progress);
  progress.Begin("Preparing the network", 0);
  const Index patches = Index{side} * side;
  const std::vector<TensorSpec> inputs = {
      {"patch pixels", {patches, 3 * spec_.patch_size * spec_.patch_size}}, {"places", {patches, 2}}};
  networks_.insert_or_assign(
      side, Network(spec_.architecture, weights, precisions(), inputs, {{.name = "depths"}}));
}

// By what the network sees, so it serves arrays in memory and renamed files too.
std::string Backbone::Key(const Planes& picture, const Tile& tile) const {
  std::string what = fmt::format("tile tokens {} bf16 {} int8 {} {} {} x {}", spec_.weights.sha256,
                                 precisions().bf16, precisions().int8, tile.side, tile.rows, tile.cols);
  for (const BytePlane& plane : picture) what += Sha256(Bytes(plane));
  return Sha256(what).substr(0, 32);
}

// One compiled network serves all shapes, because it is told where each patch lies. The few places that a
// shape leaves over repeat patches from all over the tile, which hardly moves the attention.
void Backbone::RunNetwork(const Planes& picture, int side, TileFeatures& features) const {
  const Network& network = networks_.at(side);
  const Index patches = features.rows * features.cols;
  Matrix pixels = Matrix::Uninitialised(Index{side} * side, network.inputs()[0].shape[1]);
  Matrix places = Matrix::Uninitialised(pixels.rows(), 2);
  for (Index i = 0; i < pixels.rows(); ++i) {
    const Index patch = i < patches ? i : (i - patches) * patches / (pixels.rows() - patches);
    const auto [y, x] = std::div(patch, features.cols);
    CopyPatch(picture, y, x, spec_, pixels.row(i));
    places(i, 0) = static_cast<float>(2 * x + 1) / static_cast<float>(features.cols) - 1;
    places(i, 1) = static_cast<float>(2 * y + 1) / static_cast<float>(features.rows) - 1;
  }
  Matrix tokens = Matrix::Uninitialised(pixels.rows() * kDepths, spec_.width);
  network.Run({pixels.values(), places.values()}, {tokens.values()});
  for (Index i = 0; i < patches * kDepths; ++i) {
    const std::span token = tokens.row(i);
    RoundToBytes(token, features.tokens.values().subspan(i * spec_.width, spec_.width));
    for (float& value : token) value = std::abs(value);
    features.steps.values()[i] = Maximum(token) / 127;
  }
}

TileFeatures Backbone::Describe(const Photo& photo, const Tile& tile, TokenCache* cache) const {
  Planes picture = photo.Cut(tile.box, tile.cols * spec_.patch_size, tile.rows * spec_.patch_size);
  for (BytePlane& plane : picture) {
    for (Index y = 0; tile.mirrored && y < plane.rows(); ++y) std::ranges::reverse(plane.row(y));
  }
  TileFeatures features{.rows = tile.rows,
                        .cols = tile.cols,
                        .tokens = BasicMatrix<std::int8_t>::Uninitialised(tile.patches(), token_width()),
                        .steps = Matrix::Uninitialised(tile.patches(), kDepths)};
  const std::string_view tokens = Bytes(features.tokens);
  const std::string_view steps = Bytes(features.steps);
  const std::string key = cache != nullptr ? Key(picture, tile) : "";
  if (const std::optional<std::string> kept = cache != nullptr ? cache->Get(key) : std::nullopt;
      kept && kept->size() == tokens.size() + steps.size()) {
    std::memcpy(features.tokens.data(), kept->data(), tokens.size());
    std::memcpy(features.steps.data(), kept->data() + tokens.size(), steps.size());
    return features;
  }
  RunNetwork(picture, tile.side, features);
  if (cache != nullptr) cache->Put(key, std::string(tokens).append(steps));
  return features;
}

}  // namespace fewsight
