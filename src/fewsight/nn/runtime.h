// A network that is ready to run, on named tensors of any shape.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

inline constexpr std::string_view kOnnx = "onnx";  // The architecture of a file that has its own graph.

struct Precisions {
  bool bf16 = false;
  bool int8 = false;
};

// Those for which this CPU has instructions. The cache asks before any network is needed, so this loads
// nothing.
Precisions FastPrecisions();

struct TensorSpec {
  std::string name;
  std::vector<std::int64_t> shape;  // Of an output, the network fills it in.

  Index size() const;
};

class Network {
 public:
  // `weights` is a safetensors or an ONNX file, by the architecture.
  Network(std::string_view architecture, const Path& weights, Precisions precisions,
          std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs);

  const std::vector<TensorSpec>& inputs() const { return inputs_; }
  const std::vector<TensorSpec>& outputs() const { return outputs_; }

  // If an ONNX network normalises its pixels itself, the value that it expects for white: 1 or 255.
  std::optional<float> white() const { return white_; }

  // Whether it was opened before a fork, which left OpenVINO's threads behind. Then it must be opened again.
  bool is_inherited() const;

  // Safe on any thread.
  void Run(const std::vector<std::span<const float>>& inputs,
           const std::vector<std::span<float>>& outputs) const;

 private:
  std::vector<TensorSpec> inputs_;
  std::vector<TensorSpec> outputs_;
  std::optional<float> white_;
  int fork_depth_;
  std::shared_ptr<void> handle_;
};

}  // namespace fewsight
