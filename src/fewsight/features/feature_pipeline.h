// The whole way from an image to its row of features. A model keeps its pipeline.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fewsight/features/extractor_kinds.h"
#include "fewsight/features/image_stats.h"
#include "fewsight/formats/options.h"

namespace fewsight {

struct FeaturePipeline;

struct FeatureOptions {
  // See ListFeatureNames. Several are joined. By default builtin for small grey images, and the catalogue's
  // first network for all others.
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

  // As for an Extractor. It has tokens and known cosines only if its row is that of one extractor.
  ExtractorInfo info() const;
  Index size() const { return info().size; }
  void Prepare(Progress& progress, bool tokens = false) const;
  void Extract(const Image& image, std::span<float> row, TokenGrid* tokens = nullptr) const;

  // One for each feature. Names are empty if no extractor has any; then a feature is known by its number.
  std::vector<std::optional<Place>> Places() const;
  std::vector<std::string> Names(Progress& progress) const;

  // Differs whenever the numbers could, the precision on this CPU included.
  std::string Fingerprint() const;
};

// Fills in the default of `options.names`, and the full paths of files.
// `words` gives the extractor for that name, which is learnt from the collection. It may give null, for none.
FeaturePipeline ChoosePipeline(const ImageStats& stats, FeatureOptions& options,
                               const std::function<std::unique_ptr<Extractor>()>& words,
                               const ExtractorKind& models, Progress& progress);

nlohmann::json SavePipeline(const FeaturePipeline& pipeline, ModelArrays& arrays);
FeaturePipeline LoadPipeline(const nlohmann::json& saved, const ModelArrays& arrays,
                             const ExtractorKind& models);

}  // namespace fewsight
