// Finds objects by sliding HOG templates over a pyramid, and rescoring the best boxes.
#pragma once

#include "fewsight/base/kinds.h"
#include "fewsight/detect/hog/rescorer.h"

namespace fewsight {

struct HogClass {
  std::vector<Template> templates;  // None if the class had no box that could be used.
  SizeRange sizes;
  bool mirrored = true;
  std::optional<Rescorer> rescorer;
};

struct HogScanner {
  Method method = Method::kDefault;
  Channels channels;
  std::vector<HogClass> classes;
  // The longer sides of the photos that it was learnt from. On photos beyond those, it looks for sizes in
  // proportion too.
  SizeRange photo_sides;
  FeaturePipeline network;  // Empty, but in models of release 0.1.0 whose boxes a network rescores.

  bool has_network() const { return network.info().token_width > 0; }

  SizeRange SizesIn(ImageShape photo, const HogClass& of) const;
  Pyramid BuildPyramid(const Photo& photo) const;

  // See Detector.
  int MinSide(ImageShape photo) const;
  void Prepare(Progress& progress) const;
  std::vector<Detection> Detect(const Photo& photo) const;
};

// Gives the first detections their new scores, and moves the others below them.
void Rescore(const Rescorer& rescorer, std::span<const float> second_scores, std::vector<Detection>& found);

}  // namespace fewsight
