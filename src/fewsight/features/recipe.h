// The whole way from an image to its row of numbers. A model keeps its recipe.
#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/base/progress.h"
#include "fewsight/features/extractor.h"
#include "fewsight/io/image_set.h"

namespace fewsight {

struct FeatureOptions {
  std::vector<std::string>
      names;  // "builtin", "pixels" or "hog"; several are joined. Empty chooses by the images.
};

struct Recipe {
  struct Part {
    std::string kind;  // "gradients", "patches", "pixels" or "hog".
    std::shared_ptr<const Extractor> extractor;
  };

  std::string name;         // As the user would write it.
  std::vector<Part> parts;  // If there are several, each is scaled to length 1.
  std::optional<DeepRange> deep_range;

  Index size() const;
  std::vector<std::optional<Place>> Places() const;

  // Throws an input error with the reason if the image cannot be read.
  void Describe(const ImageSet& images, Index item, std::span<float> out) const;
};

// Settles what depends on the collection, from a sample of it.
Recipe ChooseRecipe(const ImageSet& images, const FeatureOptions& options, Progress& progress);

nlohmann::json SaveRecipe(const Recipe& recipe);
Recipe LoadRecipe(const nlohmann::json& saved);

struct Descriptions {
  Matrix values;                          // A row for each image. Rows of failures are 0.
  std::map<Index, std::string> failures;  // With the reason.
};

Descriptions DescribeAll(const Recipe& recipe, const ImageSet& images, Progress& progress);

}  // namespace fewsight
