// The published networks. Each is a row of data.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "fewsight/math/similarity_traits.h"
#include "fewsight/nn/hub.h"

namespace fewsight {

// On pixels from 0 to 1. The defaults are ImageNet's.
struct Preprocessing {
  int side = 224;  // 168 is 1.8 times as fast, but costs from 1 to 5 points on hard classes.
  std::array<float, 3> mean = {0.485F, 0.456F, 0.406F};
  std::array<float, 3> deviation = {0.229F, 0.224F, 0.225F};
};

struct NetworkSpec {
  std::string_view name;          // In --features, and in a model.
  std::string_view architecture;  // A row of kArchitectures, in the runtime's module.
  HubFile weights;
  std::optional<HubFile> class_names;  // A config.json of transformers, if it classifies.
  Preprocessing input;
  int width = 0;       // Of its output "pooled", and of each of its "patches".
  int patch_size = 0;  // In pixels; 0 if it has no patch tokens.
  int classes = 0;     // Of its output "probabilities"; 0 if it has none.
  std::optional<CosineThresholds> cosines;
};

std::span<const NetworkSpec> Catalogue();               // The first is the default for photos.
const NetworkSpec* FindNetwork(std::string_view name);  // In any letter case. Null if there is none.

}  // namespace fewsight
