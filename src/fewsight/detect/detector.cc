#include "fewsight/detect/detector.h"

namespace fewsight {
namespace {

TrainedDetector Train(const DetectionDataset& dataset, const HogOptions& options, Progress& progress) {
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

TrainedDetector Train(const DetectionDataset& dataset, const DenseOptions& options, Progress& progress) {
  auto [scanner, held_out] = TrainDense(dataset, options, progress);
  TrainedDetector trained{.detector = {.scanner = std::move(scanner)}, .held_out = std::move(held_out)};
  trained.detector.classes = FitCalibrationsTogether(dataset, trained.held_out);
  for (int label = 0; label < std::ssize(dataset.classes); ++label) {
    if (std::ranges::all_of(dataset.photos,
                            [&](const AnnotatedImage& photo) { return photo.Count(label) == 0; }))
      trained.unlearnt.push_back(label);
  }
  return trained;
}

}  // namespace

int Detector::MinSide(ImageShape photo) const {
  return std::visit([&](const auto& own) { return own.MinSide(photo); }, scanner);
}

void Detector::Prepare(Progress& progress) const {
  std::visit([&](const auto& own) { own.Prepare(progress); }, scanner);
}

std::vector<Detection> Detector::Detect(const Photo& photo, TokenCache* cache,
                                        const Progress& progress) const {
  const auto* const dense = std::get_if<DenseScanner>(&scanner);
  std::vector<Detection> found =
      dense != nullptr ? dense->Detect(photo, cache, progress) : std::get<HogScanner>(scanner).Detect(photo);
  for (Detection& one : found) one.confidence = classes[one.label].confidence(one.score);
  return found;
}

TrainedDetector TrainDetector(const DetectionDataset& dataset, const ScannerOptions& options,
                              Progress& progress) {
  return std::visit([&](const auto& own) { return Train(dataset, own, progress); }, options);
}

}  // namespace fewsight
