// Pretrained networks as features.
#pragma once

#include "fewsight/features/extractor_kinds.h"

namespace fewsight {

// A name in the catalogue, a folder with the publisher's files, or FILE.onnx. After the first two may come
// ":patches" or ":probabilities".
bool IsNetwork(const std::string& name);

std::unique_ptr<Extractor> CreateNetwork(ExtractorRequest& request);
std::unique_ptr<Extractor> CreateFaceNetwork(ExtractorRequest& request);  // With the defaults for faces.
std::unique_ptr<Extractor> LoadNetwork(const nlohmann::json& saved, const ModelArrays& arrays);

}  // namespace fewsight
