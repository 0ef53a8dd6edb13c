// Pixels to numbers.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fewsight/base/image.h"
#include "fewsight/base/progress.h"
#include "fewsight/formats/model_arrays.h"
#include "fewsight/math/similarity_traits.h"

namespace fewsight {

// Where in the image a feature looks, in shares of its width and height.
struct Place {
  float x = 0;
  float y = 0;
  float size = 0;             // Of the cell around it.
  std::optional<float> edge;  // The direction of the edge that it answers to, in radians from the x axis.
};

struct ExtractorInfo {
  Index size = 0;         // Of a row.
  int min_side = 0;       // A picture need not be decoded larger than this.
  bool slow = false;      // Next to decoding a small file, so that its rows are always worth caching.
  bool faces = false;     // Whether it takes each picture for a face.
  Index token_width = 0;  // 0 if it has no patch tokens.
  std::optional<CosineThresholds> cosines;  // Of its rows, if they are known.
};

// A network's description of each patch of a picture.
struct TokenGrid {
  Index rows = 0;
  Index cols = 0;
  Matrix tokens;  // One for each patch, row by row.
};

class Extractor {
 public:
  virtual ~Extractor() = default;

  virtual ExtractorInfo info() const = 0;

  // Gets ready whatever is costly, such as a network, for calls of Extract with or without tokens.
  virtual void Prepare(Progress& /*progress*/, bool /*tokens*/) {}

  // Safe on any thread. `tokens` may be null.
  virtual void Extract(const Image& image, std::span<float> row, TokenGrid* tokens) const = 0;

  // One for each feature, or none.
  virtual std::vector<Place> Places() const { return {}; }
  virtual std::vector<std::string> Names(Progress& /*progress*/) const { return {}; }

  // Its entry in a manifest, with a "kind". The names of any arrays start with `prefix`.
  virtual nlohmann::json Save(const std::string& prefix, ModelArrays& arrays) const = 0;
};

// One that first resamples the whole picture to a shape of its own.
class FixedSizeExtractor : public Extractor {
 public:
  explicit FixedSizeExtractor(ImageShape input) : input_(input) {}

  ImageShape input() const { return input_; }
  ExtractorInfo info() const override;
  void Extract(const Image& image, std::span<float> row, TokenGrid* tokens) const final;

 protected:
  virtual Index size() const = 0;
  virtual void Compute(const Image& image, std::span<float> out) const = 0;
  nlohmann::json SaveAs(const char* kind) const;

 private:
  ImageShape input_;
};

}  // namespace fewsight
