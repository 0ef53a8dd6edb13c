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

namespace fewsight {

// Where in the image a feature looks, in shares of its width and height.
struct Place {
  float x = 0;
  float y = 0;
  float size = 0;             // Of the cell around it.
  std::optional<float> edge;  // The direction of the edge that it answers to, in radians from the x axis.
};

class Extractor {
 public:
  virtual ~Extractor() = default;

  virtual Index size() const = 0;
  virtual int min_side() const = 0;            // A picture need not be decoded larger than this.
  virtual bool slow() const { return false; }  // Next to decoding a small file.

  // Gets ready whatever is costly, such as a network. It comes before Describe, which is safe on any thread.
  virtual void Prepare(Progress& /*progress*/) {}
  virtual void Describe(const Image& image, std::span<float> out) const = 0;

  // If it has patch tokens: an extractor whose row is this one's, followed by them.
  virtual std::shared_ptr<Extractor> WithPatches() const { return nullptr; }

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
  int min_side() const override;
  void Describe(const Image& image, std::span<float> out) const final;

 protected:
  virtual void Compute(const Image& image, std::span<float> out) const = 0;
  nlohmann::json SaveAs(const char* kind) const;

 private:
  ImageShape input_;
};

}  // namespace fewsight
