// The small model that finds objects in a photo.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fewsight/detect/hog/rescorer.h"
#include "fewsight/features/feature_pipeline.h"
#include "fewsight/math/logistic.h"

namespace fewsight {

struct ClassDetector {
  std::string name;
  std::vector<Template> templates;  // None if the class had no box that could be used.
  SizeRange sizes;
  bool mirrored = true;
  std::optional<Rescorer> rescorer;
  Logistic confidence;
  float threshold = 0.5F;  // The confidence with the best F1 on photos that were held out.
};

struct Detector {
  Channels channels;
  std::vector<ClassDetector> classes;
  // The longer sides of the photos that it was learnt from. On photos beyond those, it looks for sizes in
  // proportion too.
  SizeRange photo_sides;
  FeaturePipeline pipeline;  // Its network, if one rescores, and the range of deep images.
  Index photos = 0;
  Index boxes = 0;

  SizeRange SizesIn(ImageShape photo, const ClassDetector& of) const;
  int MinSide(ImageShape photo) const;  // To which a photo may be shrunk while it is decoded.
  Pyramid BuildPyramid(const Photo& photo) const;

  void Prepare(Progress& progress) const;
  // Class by class, most confident first. Safe on any thread, once prepared.
  std::vector<Detection> Detect(const Photo& photo) const;
};

// Gives the first detections their new scores, and moves the others below them.
void Rescore(const Rescorer& rescorer, std::span<const float> second_scores, std::vector<Detection>& found);

}  // namespace fewsight
