// Pretrained networks as features: which there are, and where their weights come from.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/features/extractor.h"
#include "fewsight/formats/file.h"

namespace fewsight {

struct NetworkOptions {
  std::optional<int> input_size;  // The side of the square that a whole image is fitted into.
  // For an ONNX file, on pixels from 0 to 1: one value, or one for each channel. Empty for ImageNet's.
  std::vector<float> mean;
  std::vector<float> deviation;
  bool float32 = false;  // Otherwise the published networks use bfloat16 and int8 where the CPU has them.

  bool operator==(const NetworkOptions&) const = default;
};

// `name` is dinov2-small or resnet-50, a folder with the publisher's files of either, or FILE.onnx; after it
// may come ":patches" for the first and ":probabilities" for the second. Null if it is none of these.
//
std::unique_ptr<Extractor> ChooseNetwork(const std::string& name, const NetworkOptions& options,
                                         Progress& progress);

// Such a name means the network even if a folder has it too.
bool IsPublishedNetwork(const std::string& name);

// From what its Save returned.
std::unique_ptr<Extractor> LoadNetwork(const nlohmann::json& saved);

// Notes where an ONNX file or a folder of weights is, so that models, which name it by its hash, find it.
void RememberNetwork(const Path& path);

}  // namespace fewsight
