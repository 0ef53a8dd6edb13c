#include "fewsight/detect/detector.h"

namespace fewsight {

int Detector::MinSide(ImageShape photo) const {
  return std::visit([&](const auto& own) { return own.MinSide(photo); }, scanner);
}

void Detector::Prepare(Progress& progress) const {
  std::visit([&](const auto& own) { own.Prepare(progress); }, scanner);
}

std::vector<Detection> Detector::Detect(const Photo& photo) const {
  std::vector<Detection> found = std::visit([&](const auto& own) { return own.Detect(photo); }, scanner);
  for (Detection& one : found) one.confidence = classes[one.label].confidence(one.score);
  return found;
}

TrainedDetector TrainDetector(const DetectionDataset& dataset, const HogOptions& options,
                              Progress& progress) {
  TrainedHog hog = TrainHog(dataset, options, progress);
  TrainedDetector trained;
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    trained.detector.classes.push_back(FitCalibration(dataset, label, hog.held_out));
    if (hog.scanner.classes[label].templates.empty()) trained.unlearnt.push_back(label);
  }
  trained.detector.scanner = std::move(hog.scanner);
  if (hog.unseen) trained.held_out = std::move(hog.held_out);
  return trained;
}

}  // namespace fewsight
