#include "fewsight/detect/hog/fit_rescorers.h"

#include <cmath>

#include "fewsight/detect/hog/parameters.h"
#include "fewsight/math/rows.h"

namespace fewsight {
namespace {

// One class's detections in one photo, and what rescoring saw of the first of them.
struct Proposals {
  Index photo = 0;
  std::vector<Detection> found;
  std::vector<std::vector<float>> descriptions;
};

// From -1 for a miss to 1 for a good fit.
float Merit(const AnnotatedImage& truth, int label, const Box& box) {
  double best = 0;
  for (const GroundTruthBox& object : truth.boxes)
    best = std::max(best, object.IsOf(label) ? object.IoU(box) : 0);
  return static_cast<float>(std::clamp(5 * (best - 0.5), -1.0, 1.0));
}

Rescorer FitRescorer(const DetectionDataset& dataset, int label, std::span<const Proposals> all_proposals,
                     std::optional<int> without_fold) {
  std::vector<std::span<const float>> rows;
  std::vector<float> merits;
  for (const auto& [photo, found, descriptions] : all_proposals) {
    for (std::size_t i = 0; i < descriptions.size() && FoldOf(photo) != without_fold; ++i) {
      rows.emplace_back(descriptions[i]);
      merits.push_back(Merit(dataset.photos[photo], label, found[i].box));
    }
  }
  if (rows.empty()) return {};
  const std::vector<Index> some = Random(0).Sample(std::ssize(rows), kRescoring.max_examples);
  Matrix points;
  for (const Index i : some) points.Append(rows[i], std::ssize(rows[i]), std::ssize(some));
  Rescorer rescorer{.centre = MeasureColumns(points).mean};
  for (Index i = 0; i < points.rows(); ++i) Axpy(-1, rescorer.centre, points.row(i));
  NormaliseRows(points);
  rescorer.readout = FitKernelRidge(points, Gather({merits.data(), std::ssize(merits), 1}, some), points,
                                    /*sharpness=*/1, kRescoring.ridge)
                         .model;
  return rescorer;
}

struct Trial {
  Rescorer rescorer;
  std::vector<HeldOut> held_out;
  double precision = -1;
};

// Each photo is rescored by what the other folds teach. The share of the new score that does best wins.
Trial TryRescoring(const DetectionDataset& dataset, int label, std::span<const Proposals> all_proposals,
                   bool paper) {
  std::vector<Rescorer> rescorers = ParallelMap(kDetectorFolds + 1, 1, [&](Index fold, Index) {
    return FitRescorer(dataset, label, all_proposals,
                       fold < kDetectorFolds ? std::optional(static_cast<int>(fold)) : std::nullopt);
  });
  const auto scores = ParallelMap(std::ssize(all_proposals), 1, [&](Index s, Index) {
    Matrix rows;
    for (const std::vector<float>& description : all_proposals[s].descriptions)
      rows.Append(description, std::ssize(description), std::ssize(all_proposals[s].descriptions));
    const Rescorer& rescorer = rescorers[FoldOf(all_proposals[s].photo)];
    return rows.empty() || rescorer.centre.empty() ? std::vector<float>() : rescorer.Score(std::move(rows));
  });
  Trial best{std::move(rescorers.back())};
  for (const float share : {0.4F, 0.0F, 0.6F, 0.8F}) {
    if (share > 0 && best.rescorer.centre.empty()) continue;
    std::vector<HeldOut> held_out;
    for (std::size_t s = 0; s < all_proposals.size(); ++s) {
      std::vector<Detection>& found =
          held_out.emplace_back(all_proposals[s].photo, all_proposals[s].found).found;
      Rescore({.share = share}, scores[s], found);
      if (!paper) PenaliseNested(found);
    }
    const double precision =
        AveragePrecision(CurveOf(dataset, held_out, label, &Detection::score), Protocol::kVoc);

    if (precision > best.precision + kRescoring.luck)
      std::tie(best.rescorer.share, best.held_out, best.precision) =
          std::tuple(share, std::move(held_out), precision);
  }
  return best;
}

}  // namespace

std::vector<HeldOut> FitRescorers(const DetectionDataset& dataset, std::span<const Index> photos,
                                  const FoldTemplates& folds, HogScanner& scanner, Progress& progress) {
  const Index classes = std::ssize(scanner.classes);
  const bool paper = scanner.method == Method::kPaper;
  constexpr Index kMaxDescriptions = 8000;  // Of 16 KB each.
  const Index max_rescored = std::max<Index>(4, kMaxDescriptions / (classes * std::ssize(photos)));
  std::vector<std::vector<Proposals>> all_proposals(classes, std::vector<Proposals>(photos.size()));
  progress.Begin("Checking on held-out photos", std::ssize(photos));
  ParallelEach(std::ssize(photos), [&](Index i) {
    const Photo photo = dataset.load(photos[i], scanner.MinSide(dataset.photos[photos[i]].shape));
    const Pyramid pyramid = scanner.BuildPyramid(photo);
    for (int label = 0; label < classes; ++label) {
      const HogClass& one = scanner.classes[label];
      const std::vector<Template>& unseen = folds[FoldOf(photos[i])][label];
      Proposals& proposals = all_proposals[label][i] = {
          photos[i], FindObjects(pyramid, scanner.channels, unseen.empty() ? one.templates : unseen,
                                 one.sizes, photo.frame(), /*vote=*/!paper)};
      for (Detection& each : proposals.found) each.label = label;
      for (Index d = 0;
           !paper && d < std::min(max_rescored, CountToRescore(proposals.found, /*network=*/false)); ++d)
        proposals.descriptions.push_back(
            DescribeBox(photo, scanner.channels.palette, proposals.found[d].box));
    }
    progress.Advance();
  });

  progress.Begin("Calibrating", 0);
  std::vector<HeldOut> all;
  for (const Index photo : photos) all.push_back({photo});

  for (int label = 0; label < classes; ++label) {
    HogClass& one = scanner.classes[label];
    Trial trial = TryRescoring(dataset, label, all_proposals[label], paper);
    if (!trial.rescorer.centre.empty() && trial.rescorer.share > 0) one.rescorer = std::move(trial.rescorer);

    for (std::size_t i = 0; i < photos.size(); ++i)
      std::ranges::copy(trial.held_out[i].found, std::back_inserter(all[i].found));
  }
  return all;
}

}  // namespace fewsight
