// The weights of a network.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fewsight/formats/file.h"

namespace fewsight {

struct NamedTensor {
  std::string name;
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

// The float32 tensors of a safetensors file whose hash has been checked.
std::vector<NamedTensor> ReadSafetensors(const Path& path);

}  // namespace fewsight
