// A pretrained network, ready to run.
#pragma once

#include <memory>
#include <span>

#include "fewsight/base/image.h"
#include "fewsight/formats/file.h"
#include "fewsight/nn/runtime_abi.h"

namespace fewsight {

// The reduced precisions for which this CPU has instructions.
struct CpuPrecisions {
  bool bf16 = false;
  bool int8 = false;
};
CpuPrecisions FastPrecisions();

class Network {
 public:
  // `weights` is a safetensors or an ONNX file, by the architecture. The spec's tensors, path and threads are
  // filled in here.
  Network(const Path& weights, FewsightNetworkSpec spec);

  ImageShape input() const { return {info_.width, info_.height, info_.channels}; }
  Index size() const { return info_.outputs; }

  // `image` has the shape of input(), and is normalised already. Safe on any thread.
  void Run(const Image& image, std::span<float> out) const;

 private:
  FewsightNetworkInfo info_{};
  std::shared_ptr<void> handle_;
};

}  // namespace fewsight
