// The table of extractors: from a name in --features, or an entry of a manifest, to one of them.
#pragma once

#include "fewsight/features/extractor.h"

namespace fewsight {

struct NetworkOptions {
  std::optional<int> input_size;  // The side of the square that a whole image is fitted into.
  // For an ONNX file, on pixels from 0 to 1: one value, or one for each channel. Empty for ImageNet's.
  std::vector<float> mean;
  std::vector<float> deviation;
  bool float32 = false;  // Otherwise the published networks use bfloat16 and int8 where the CPU has them.

  bool operator==(const NetworkOptions&) const = default;
};

struct ExtractorRequest {
  std::string name;  // As typed. Any path in it becomes absolute.
  ImageShape shape;  // At which our own features see the images.
  NetworkOptions network;
  Progress& progress;
};

struct ExtractorKind {
  std::string_view name;                              // In --features, and as "kind" in a manifest.
  bool (*claims)(const std::string& name) = nullptr;  // If other names in --features are its, such as paths.
  std::unique_ptr<Extractor> (*create)(ExtractorRequest&) = nullptr;
  std::unique_ptr<Extractor> (*load)(const nlohmann::json&, const ModelArrays&) = nullptr;
};

inline constexpr int kLargestOwnSide =
    64;  // For our own features, larger images are shrunk to a square of this.

// `models` is the row for a model that is used as features, which this layer does not know.
std::unique_ptr<Extractor> CreateExtractor(ExtractorRequest& request, const ExtractorKind& models);
std::unique_ptr<Extractor> LoadExtractor(const nlohmann::json& saved, const ModelArrays& arrays,
                                         const ExtractorKind& models);

bool IsFaceFeatures(const std::string& name);  // "faces", or "faces:NETWORK".
std::string ListFeatureNames();                // For the help.

}  // namespace fewsight
