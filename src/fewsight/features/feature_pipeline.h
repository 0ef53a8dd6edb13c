// The whole way from an image to its row of numbers. A model keeps its pipeline.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/features/extractor.h"
#include "fewsight/features/image_stats.h"
#include "fewsight/features/pretrained.h"
#include "fewsight/formats/options.h"

namespace fewsight {

struct FeaturePipeline;

struct FeatureOptions {
  // "dinov2-small", "builtin", "words", "pixels", "hog", what ChooseNetwork takes, or a model's path. Several
  // are joined. By default builtin for small grey images, and dinov2-small for all others.
  std::vector<std::string> names;
  int parts = 1;  // 1, 6 or 11.
  NetworkOptions network;
  std::shared_ptr<const FeaturePipeline> ready;  // An earlier choice, in the place of all these.

  bool operator==(const FeatureOptions&) const = default;
  bool faces() const;  // Whether a name asks for features of faces.
};

void VisitOptions(FeatureOptions& options, OptionVisitor& visitor);

struct ImagePart {
  const char* name;
  Box box;  // In shares of the image's sides.
};

// The first 1, 6 or 11 are used.
inline constexpr ImagePart kImageParts[] = {
    {"whole", {0, 0, 1, 1}},
    {"centre", {0.25, 0.25, 0.5, 0.5}},
    {"top left", {0, 0, 0.5, 0.5}},
    {"top right", {0.5, 0, 0.5, 0.5}},
    {"bottom left", {0, 0.5, 0.5, 0.5}},
    {"bottom right", {0.5, 0.5, 0.5, 0.5}},
    {"inner centre", {0.375, 0.375, 0.25, 0.25}},
    {"inner top left", {0.25, 0.25, 0.25, 0.25}},
    {"inner top right", {0.5, 0.25, 0.25, 0.25}},
    {"inner bottom left", {0.25, 0.5, 0.25, 0.25}},
    {"inner bottom right", {0.5, 0.5, 0.25, 0.25}},
};

// A row holds, part by part, the numbers of each extractor. Of several extractors, each is scaled to
// length 1.
struct FeaturePipeline {
  std::string name;  // As the user would write it, without folders.
  std::vector<std::shared_ptr<Extractor>> extractors;
  int parts = 1;
  std::optional<DeepRange> deep_range;

  // As for an Extractor.
  Index size() const;
  int min_side() const;
  bool slow() const;
  void Prepare(Progress& progress) const;
  void Describe(const Image& image, std::span<float> out) const;

  // See Extractor::WithPatches. Null unless the row is that of one such extractor.
  std::shared_ptr<Extractor> Patches() const;

  // One for each feature. Names are empty if no extractor has any; then a feature is known by its number.
  std::vector<std::optional<Place>> Places() const;
  std::vector<std::string> Names(Progress& progress) const;

  // Differs whenever the numbers could, the precision on this CPU included.
  std::string Fingerprint() const;
};

// How to get at a model that is used as features, which this layer does not know.
struct ModelOpener {
  std::unique_ptr<Extractor> (*open)(const Path&);
  std::unique_ptr<Extractor> (*load)(const nlohmann::json&, const ModelArrays&);
};

// Fills in the default of `options.names`, and the full paths of files.
// `words` gives the extractor for that name, which is learnt from the collection. It may give null, for none.
FeaturePipeline ChoosePipeline(const ImageStats& stats, FeatureOptions& options,
                               const std::function<std::unique_ptr<Extractor>()>& words,
                               const ModelOpener& models, Progress& progress);

nlohmann::json SavePipeline(const FeaturePipeline& pipeline, ModelArrays& arrays);
FeaturePipeline LoadPipeline(const nlohmann::json& saved, const ModelArrays& arrays,
                             const ModelOpener& models);

}  // namespace fewsight
